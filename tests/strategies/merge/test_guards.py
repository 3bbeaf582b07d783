"""What folds and what conflicts, between two documents of one clause each."""

import pytest

from tests.strategies.merge.helpers import fates, liar, merged, versions

SAME = [
    ("The warranty lasts for two (2) years.", "The warranty lasts for 24 months."),
    ("Rent is due within 14 days of the invoice.", "Rent is due within two weeks of the invoice."),
    ("The deposit is $1,500.00 for each flat.", "The deposit is 1500 dollars for each flat."),
    ("The lease begins on 1 March 2031.", "The lease starts on March 1, 2031."),
    ("The Tenant shall not keep pets in the flat.", "The Lessee may not keep pets in the flat."),
    ("Don’t store **passwords** in the wiki.", "Do not store passwords in the wiki"),
    ("Wash the cups, plates and pans.", "Wash the cups and plates."),
    ("Der Mieter zahlt die Miete.", "Der Mieter zahlt\ndie  Miete."),
]

CONFLICTING = [
    ("The fee for a breach is $200,000.", "The fee for a breach is $280,000."),
    ("The fee for a breach is $500.", "The fee for a breach is €500."),
    ("Invoices are due within 30 days.", "Invoices are due within 30 business days."),
    ("Invoices are due within 30 days.", "Invoices are due within one month."),
    ("The lease begins on 1 March 2031.", "The lease begins on 3 January 2031."),
    ("The service needs Python 3.1 on the host.", "The service needs Python 3.10 on the host."),
    ("Keep the freezer at -18 degrees all day.", "Keep the freezer at 18 degrees all day."),
    ("The Tenant may sublet the flat to guests.", "The Tenant may not sublet the flat to guests."),
    ("The Tenant must paint the walls white.", "The Tenant may paint the walls white."),
    ("Reviewers must test the patch locally.", "Reviewers should test the patch locally."),
    ("The Landlord shall insure the building.", "The Tenant shall insure the building."),
    ("The Buyer shall pay the Seller.", "The Seller shall pay the Buyer."),
    ("Copy the files from staging to backup.", "Copy the files from backup to staging."),
    ("The courts of Ontario hear every dispute.", "The courts of Quebec hear every dispute."),
    ("Send every formal notice by email.", "Send every formal notice by post."),
    ("Carry the crates to the depot.", "Carry the crates from the depot."),
    ("The report is due by 1 March.", "The report is due on 1 March."),
    ("One reviewer must approve the patch.", "Two reviewers must approve the patch."),
    (
        "The Tenant shall help the Landlord at the Landlord's cost.",
        "The Tenant shall help the Landlord at the Tenant's cost.",
    ),
    ("Tag the commit before the tests run.", "Tag the commit after the tests run."),
    ("The pool is for guests over 12 years.", "The pool is for guests under 12 years."),
    ("The licence is exclusive in the region.", "The licence is non-exclusive in the region."),
    ("Bring a passport and a visa to the desk.", "Bring a passport or a visa to the desk."),
    ("Dogs stay outside the hall.", "Dogs stay outside the hall, unless they guide someone."),
    ("Run `make test` to check the build.", "Run `make TEST` to check the build."),
    ("Read the [house rules](a.html) first.", "Read the [house rules](b.html) first."),
    ("Die Frist für die Zahlung ist 14 Tage.", "Die Frist für die Zahlung ist 30 Tage."),
    ("Der Mieter darf die Wohnung streichen.", "Der Mieter darf die Wohnung nicht streichen."),
]

NEVER_FOLDED = [
    ("Members pay $5 and guests pay $10.", "Guests pay $5."),
    ("Staff must not share sensitive files.", "Staff must not share files."),
    ("Senior staff may work from home.", "Staff may work from home."),
    ("Staff may work from home on Fridays.", "Staff may work from home."),
    ("Staff may work from home if the boss agrees.", "Staff may work from home."),
    ("Staff must not lend keys and must lock doors.", "Staff must not lock doors."),
    ("Avoid deleting the old logs.", "Delete the old logs."),
    ("Publish the release notes.", "Publish the release."),
    ("Cooks wash pans and waiters wash cups.", "Cooks wash cups."),
    ("Pay the rent by card or cheque.", "Pay the rent by card."),
    ("Parking is free, members only.", "Parking is free."),
    ("Run the installer (Windows).", "Run the installer."),
    ("Parking costs $50 per month.", "Parking costs $50."),
    ("Halt the line if any sensor trips.", "Halt the line if all sensors trip."),
    ("Cooks help waiters when cooks are free.", "Cooks help waiters when waiters are free."),
    ("Alice must approve the budget.", "Bob must approve the budget."),
    ("Note the serial number.", "Not the serial number."),
    ("See the prices in Annex A today.", "See the prices in Annex B today."),
    ("Der Mieter zahlt die Miete und das Wasser.", "Der Mieter zahlt die Miete."),
    ("租户必须支付租金和水费。", "租户必须支付租金。"),
    ("- [x] Book the hall for the party.", "- [ ] Book the hall for the party."),
    ("You may:\n\n- park in the yard", "You may not:\n\n- park in the yard"),
    ("# A\n## Linux\nRun the installer.", "# A\n## Windows\nRun the installer."),
    ("# A\n## Free plan\nSupport is by email.", "# A\n## Team plan\nSupport is by email."),
    ("Stop the pump. This is safe.", "Open the valve. This is safe."),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_code_alone_folds(one, other):
    result = merged(one, other)
    assert fates(result) == ["kept", "folded"]
    assert result.clauses[1].into == "a.md:1"
    assert result.text == one


@pytest.mark.parametrize(("one", "other"), CONFLICTING)
def test_a_conflict_is_flagged_whatever_the_model_says(one, other):
    assert versions(merged(one, other, script=liar)) == [[one, other]]
    assert versions(merged(other, one, script=liar)) == [[other, one]]


@pytest.mark.parametrize(("one", "other"), NEVER_FOLDED)
def test_no_model_can_force_a_fold(one, other):
    for texts in ((one, other), (other, one)):
        result = merged(*texts, script=liar)
        assert [each.text for each in result.clauses if each.fate == "folded"] in ([], ["A"])


def test_each_item_of_two_lists_survives_a_lying_model():
    result = merged(
        "Pack the tent, ropes and maps.", "Pack the tent, ropes and boots.", script=liar
    )
    assert "maps" in result.text
    assert "boots" in result.text


def test_the_stricter_wording_is_the_one_that_stays():
    loose, strict = (
        "The Tenant must give notice of repairs.",
        "The Tenant must give written notice of repairs.",
    )
    assert merged(loose, strict, script=liar).text == strict + "\n"
    assert merged(strict, loose, script=liar).text == strict
