"""What folds and what conflicts, under models that agree to everything."""

import pytest

from tests.strategies.merge.helpers import credulous, fates, merged, versions

SAME = [
    ("The warranty lasts for two (2) years.", "The warranty lasts for 24 months."),
    ("Rent is due within 14 days of the invoice.", "Rent is due within two weeks of the invoice."),
    ("The deposit is $1,500.00 for each flat.", "The deposit is 1500 dollars for each flat."),
    ("The cap is $2 million for each claim.", "The cap is $2,000,000 for each claim."),
    ("Interest is five percent (5%) of the debt.", "Interest is 5% of the debt."),
    ("The lease begins on 1 March 2031.", "The lease begins on March 1, 2031."),
    ("The Tenant shall not keep pets in the flat.", "The Tenant may not keep pets in a flat."),
    ("Staff are required to lock the door.", "Staff must lock the door."),
    ("Don’t store **passwords** in the wiki.", "Do not store passwords in the wiki!"),
    ("Wash the cups, plates and pans.", "Wash the cups, plates, and pans."),
    ("Goods are sold as they stand.", "GOODS ARE SOLD AS THEY STAND."),
    ("Der Mieter zahlt die Miete.", "Der Mieter zahlt\ndie  Miete."),
    ("Die Frist für die Zahlung ist 14 Tage.", "Die Frist für die Zahlung ist zwei Wochen."),
]

CONFLICTING = [
    ("The fee for a breach is $200,000.", "The fee for a breach is $280,000."),
    ("The fee for a breach is $500.", "The fee for a breach is €500."),
    ("Invoices are due within 30 days.", "Invoices are due within 30 business days."),
    ("Invoices are due within 30 days.", "Invoices are due within one month."),
    ("The lease begins on 1 March 2031.", "The lease begins on 3 January 2031."),
    ("The service needs Python 3.1 on the host.", "The service needs Python 3.10 on the host."),
    ("Keep the freezer at -18 degrees all day.", "Keep the freezer at 18 degrees all day."),
    ("Add .5 ml to the tank.", "Add 5 ml to the tank."),
    ("The quota is 20 GB for each user.", "The quota is 20 Gb for each user."),
    ("The margin is price - cost for each item.", "The margin is price + cost for each item."),
    ("The Tenant may sublet the flat to guests.", "The Tenant may not sublet the flat to guests."),
    ("Guests who do not book must wait.", "Guests who do not book may wait."),
    ("Reviewers must test the patch locally.", "Reviewers should test the patch locally."),
    ("The invoice must be approved.", "The invoice has been approved."),
    ("Running is forbidden.", "Running is unwise."),
    ("The Buyer shall pay the Seller.", "The Seller shall pay the Buyer."),
    ("Copy the files from staging to backup.", "Copy the files from backup to staging."),
    ("Carry the crates to the depot.", "Carry the crates from the depot."),
    ("The licence is exclusive in the region.", "The licence is non-exclusive in the region."),
    ("Bring a passport and a visa to the desk.", "Bring a passport or a visa to the desk."),
    ("Give notice of each repair.", "Give written notice of each repair."),
    ("See the prices in Annex A today.", "See the prices in Annex B today."),
    ("Pets are welcome in the hall.", "~~Pets are welcome in the hall.~~"),
    ("Run `make test` to check the build.", "Run `make TEST` to check the build."),
    ("Read the [house rules](a.html) first.", "Read the [house rules](b.html) first."),
    ("Der Mieter darf die Wohnung streichen.", "Der Mieter darf die Wohnung nicht streichen."),
    ("Il cliente paga le spese di trasporto.", "Il fornitore paga le spese di trasporto."),
    ("租户必须支付租金和水费。", "租户必须支付租金。"),
]

ANSWERS_IN_OTHER_WORDS = [
    (
        "This Agreement is governed by the laws of the State of Maine.",
        "Any question under it is construed according to Utah law, whatever the forum.",
    ),
    (
        "This Agreement ends on the third anniversary of its signing.",
        "All obligations hereunder shall remain in force for eighteen (18) months.",
    ),
    (
        "Die Kaution wird nach vier Wochen an den Mieter zurückgezahlt.",
        "Innerhalb von drei Monaten wird dem Mieter die Kaution zurückgezahlt.",
    ),
    (
        "Le dépôt est rendu au locataire dans un délai de trente jours.",
        "Dans un délai de deux mois, le locataire reçoit le dépôt.",
    ),
    (
        "El arrendatario paga una fianza de 1.500 euros por el piso.",
        "Por el piso, la fianza que paga el arrendatario es de 900 €.",
    ),
]

# Each is reworded too far to be a near copy, so that one guard alone stands in its way.
GUARDED = {
    "value": ("Guests pay a fee of $5 for parking.", "For parking, guests pay a fee."),
    "denial": ("Staff lock the shed at night.", "At night, the shed is never locked by staff."),
    "keeper's denial": ("Staff never lock the shed at night.", "At night the shed is locked."),
    "condition": ("If it rains, staff cover the pool.", "The pool is covered by staff."),
    "duty": ("Staff may cover the pool at night.", "At night, the pool must be covered by staff."),
    "fact": ("The pool was covered by staff at night.", "At night, staff must cover the pool."),
    "order": ("Tag the commit before the tests run.", "After tests run, the commit gets a tag."),
    "party": ("Landlord must insure the roof for Tenant.", "For Landlord, Tenant must insure it."),
    "name": ("The budget needs approval by the board.", "Approval of the budget is for Morgan."),
    "literal": ("Check the build with a test run.", "Run `make check` for the build test."),
    "symbol": ("The total is the price with the tax.", "With tax, price ≥ total."),
    "qualifier": (
        "Staff work from home on the last two days of any week that the board picks.",
        "Staff work from home.",
    ),
    "language": (
        "Der Mieter zahlt die Miete und das Wasser für die Wohnung.",
        "Die Miete für die Wohnung zahlt der Mieter.",
    ),
}

OTHER_SETTINGS = [
    ("- [x] Book the hall for the party.", "- [ ] Book the hall for the party."),
    ("Stop the pump. This is safe.", "Open every valve. This is safe."),
    ("# A\n## 1.4\n- Fix the crash on saving.", "# A\n## 1.5\n- Fix the crash on saving."),
    ("# A\n## Linux\nRun the installer.", "# A\n## Windows\nRun the installer."),
    ("# A\n## In scope\n- Billing", "# A\n## Out of scope\n- Billing"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_code_alone_folds_what_is_the_same(one, other):
    result = merged(one, other)
    assert (result.text, fates(result), result.rewordings) == (one, ["kept", "folded"], 0)
    assert result.clauses[1].into == "a.md:1"


@pytest.mark.parametrize(("one", "other"), CONFLICTING + ANSWERS_IN_OTHER_WORDS)
def test_a_conflict_is_flagged_whatever_the_models_say(one, other):
    assert versions(merged(one, other, tools=credulous())) == [[one, other]]
    assert versions(merged(other, one, tools=credulous())) == [[other, one]]


def test_a_rewording_folds_only_if_it_is_entailed():
    texts = "Guests must tidy the shared kitchen daily.", "Daily, guests must tidy their kitchen."
    result = merged(*texts, tools=credulous())
    assert (result.text, result.rewordings) == (texts[0], 1)
    assert fates(merged(*texts)) == ["kept", "kept"]


@pytest.mark.parametrize(("keeper", "other"), GUARDED.values(), ids=GUARDED)
def test_no_model_can_overrule_a_guard(keeper, other):
    assert other in merged(keeper, other, tools=credulous()).text


@pytest.mark.parametrize(("one", "other"), OTHER_SETTINGS)
def test_one_sentence_in_two_settings_is_two_statements(one, other):
    result = merged(one, other)
    assert result.text.count(one[-7:]) == 2
    assert not result.conflicts


def test_opposite_lead_ins_conflict_with_their_lists():
    texts = (
        "Guests may do this:\n\n- park in the yard",
        "Guests may not do this:\n\n- park in the yard",
    )
    assert versions(merged(*texts, tools=credulous())) == [[*texts]]


def test_values_are_compared_between_the_clauses_that_answer_one_question():
    result = merged(
        "## Faults\nThe Owner must report a fault within 5 days. "
        "The Fitter must mend a fault within 9 days.",
        "## Faults\nWithin 9 days of a report, the Fitter must mend the fault. "
        "Within 7 days of a fault, the Owner must report it.",
    )
    ((ours, theirs),) = versions(result)
    assert ("5 days" in ours, "7 days" in theirs) == (True, True)


def test_a_term_defined_twice_is_a_note_and_two_terms_are_no_conflict():
    glossary = '## Terms\n\n"Site" means the yard.\n\n"{}" means {}.\n'
    assert not merged(
        glossary.format("Day", "a weekday"), glossary.format("Date", "a weekday")
    ).conflicts
    result = merged(
        glossary.format("Day", "a weekday"), glossary.format("Day", "any date on which banks open")
    )
    assert result.notes == ['"Day" is defined more than once: a.md:5, b.md:5.']


def test_tables_that_differ_in_a_cell_conflict():
    table = "| Size | Price |\n|---|---|\n| Small | ${} |"
    tables = [table.format(3), table.format(4)]
    assert versions(merged(*(f"Our prices:\n\n{each}\n" for each in tables))) == [tables]


def test_references_are_compared_by_their_targets():
    ours = (
        "1. **Rent**. Pay monthly.\n2. **Pets**. No dogs.\n"
        "3. **End**. Section 1 outlasts the lease.\n"
    )
    theirs = (
        "1. **Pets**. No dogs.\n2. **Rent**. Pay monthly.\n"
        "3. **End**. Section {} outlasts the lease.\n"
    )
    assert merged(ours, theirs.format(2)).text == ours
    assert versions(merged(ours, theirs.format(1))) == [
        ["Section 1 outlasts the lease.", "Section 2 outlasts the lease."]
    ]


def test_a_sentence_with_words_added_is_no_rewording_under_another_topic():
    short = "Staff will record each delivery in the log."
    long = short.replace(".", " that the night porter keeps behind the desk of the east wing.")
    result = merged(
        f"# A\n\n1. **Parking**. Cars stay outside. {long}\n2. **Storage**. Boxes stay dry.\n",
        f"# B\n\n1. **Storage**. Boxes stay dry. {short}\n2. **Parking**. Cars stay outside.\n",
        tools=credulous(),
    )
    assert short in result.text
