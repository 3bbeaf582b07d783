"""Bar charts for the benchmark pages. Needs the `plots` extra."""


def bars(file, panels, unit):
    """`panels` maps each panel's title to its bars, as {name: value}."""
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "thought-ls", "font.size": 9})
    height = 1.1 + 0.28 * max(map(len, panels.values()))
    figure, axes = plt.subplots(
        1, len(panels), figsize=(3.1 * len(panels), height), squeeze=False, layout="constrained"
    )
    for axis, (title, values) in zip(axes[0], panels.items(), strict=True):
        drawn = axis.barh(
            [name.replace("_", " ") for name in values], list(values.values()), color="#4477aa"
        )
        axis.bar_label(drawn, fmt="%.3g", padding=2)
        axis.set(title=title, xlabel=unit)
        axis.margins(x=0.2)
        axis.invert_yaxis()
        axis.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, metadata={"Date": None})
