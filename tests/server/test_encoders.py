"""The real embedding and entailment models."""

import numpy as np
import pytest

from tests.benchmarks.harness import real_tools

pytestmark = [pytest.mark.model, pytest.mark.anyio]


@pytest.fixture
async def encoders(embedder):
    async with real_tools(load=False) as tools:
        yield tools.encoders


async def test_meaning_counts_across_languages_and_a_row_ignores_its_company(encoders):
    texts = ["The contract ends in May.", "Der Vertrag endet im Mai.", "Bananas are yellow.", ""]
    rows = await encoders.embed(texts * 70)
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-5)
    assert rows[0] @ rows[1] > 0.9
    assert rows[0] @ rows[2] < 0.2
    assert await encoders.embed(texts[2:3]) == pytest.approx(rows[-2:-1], abs=1e-5)


async def test_the_end_of_a_long_text_counts(encoders):
    start = "The parties meet every week. " * 100
    one, other = await encoders.embed([start + "Cats purr. " * 99, start + "Tax is due. " * 99])
    assert one @ other < 0.9


async def test_the_labels_are_in_order_and_a_long_pair_is_never_cut(encoders):
    premise = "The tenant pays the rent on Monday."
    hypotheses = ["The tenant never pays.", "The rent is paid.", "The tenant is tall."]
    too_long = (premise + " It rains." * 200, premise)
    rows = await encoders.entail([too_long, *((premise, each) for each in hypotheses)])
    assert rows[0].tolist() == [0, 0, 1]
    assert rows[1:] == pytest.approx(np.eye(3), abs=0.1)


async def test_nothing_to_do_downloads_nothing(tmp_path):
    async with real_tools(load=False, cache_dir=tmp_path / "cache") as tools:
        assert (await tools.encoders.embed([])).shape == (0, 384)
        assert (await tools.encoders.entail([])).shape == (0, 3)
    assert not (tmp_path / "cache").exists()
