"""What the guards know of English, as data. Each line of a table is one meaning."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(text: str) -> list[list[str]]:
    """One row for each line, or for each run of lines that end in commas."""
    rows = text.replace(",\n", ",").strip().split("\n")
    return [[phrase.strip() for phrase in row.split(",")] for row in rows]


LIGHT = _words("""
    a an the this that these those it its they them their he his she her is are was were be been
    being am has have had do does did of in on at to for from by with as into onto upon under per
    via about and or any all each every either both such said which who whom whose what there here
    then than so also please hereby herein hereto hereof hereunder thereof thereto therein s etc
    expressly duly very just simply further
""")
"""Words that carry no provision of their own."""

PIVOTS = _words("to from by for than into over under with on in")
"""Light words around which an exchange reverses the meaning: "from A to B"."""

VERBS = _words("shall must may will should is are was were can cannot do does not has have")
"""A phrase with one of these is a sentence, not a title."""

ENGLISH = _words("""
    the and of to with that this is are be for from your you or any all will shall must may not by
    it its if as on at when which their our we have has should can each
""")
FOREIGN = _words("""
    der die das und nicht ist sind wird werden mit von für auf dem den des ein eine einer oder zu
    im bei nach muss darf kann le la les et une est sont pas ne dans pour avec du au aux sur doit
    el los las y es del por para con una que debe il di che non è della gli het een van niet zijn
    voor en não uma os dos och att inte är og ikke nie się jest ve bir ja ei
""")
"""Common words of other languages that use Latin letters."""

FOREIGN_NEGATIONS = _words("""
    nicht kein keine keinen keinem keiner nie niemals pas jamais aucun aucune no nunca non mai não
    niet geen nooit inte ikke ej не нет ні δεν لا ليس לא אין 不 没 未 无 非 禁
""")

OPERATORS = {
    "not": "not, no, never, nothing, none, nobody, neither, in no event, under no circumstances",
    "must": """must, shall, will, agree to, undertake to, commit to, obligated to, obliged to,
        required to, have to, has to, need to""",
    "may": """may, can, might, could, entitled to, permitted to, allowed to, free to,
        reserve the right to, have the right to, has the right to, optional, optionally,
        possibly""",
    "should": "should, ought to, encouraged to, recommended, try to, attempt to, endeavor to",
    "must not": """cannot, can not, may not, prohibited from, forbidden to, refrain from,
        not permitted to, not allowed to, barred from""",
    "need not": "need not, not required to, not obligated to, not obliged to, not have to",
}
"""What sets the mood of the words that follow."""

CONDITIONS = _table("""
    if, in the event that, in the event of, in case, in case of, provided that, providing that,
        so long as, as long as, on condition that, to the extent, when, whenever, once
    unless, except, excepting, excluding, other than, save for, save as, apart from,
        with the exception of, subject to, notwithstanding
""")
"""What narrows a whole sentence, wherever it stands."""

LIMITS = _table("""
    only, solely, exclusively, strictly for
    without
    before, prior to, in advance of, ahead of
    after, post, subsequent to, thereafter
    within, no later than, not later than
    until, till
    during, throughout
    at least, no less than, not less than, no fewer than, a minimum of, or more, or older
    at most, no more than, not more than, up to, a maximum of, or less, or fewer
    more than, greater than, in excess of, exceed
    less than, fewer than
    outside
""")
"""What narrows the phrase that it stands in."""

ROLES = _table("""
    Disclosing Party, Discloser, Disclosor
    Receiving Party, Recipient, Receiver
    Landlord, Lessor
    Tenant, Lessee
    Buyer, Purchaser
""")
"""Names for one party."""

PARTIES = _table("""
    you, your, yours, yourself
    we, us, our, ours
    third party
    company
    employer
    employee
    contractor
    consultant
    customer
    client
    supplier
    vendor
    seller
    provider
    licensor
    licensee
    lender
    borrower
""")

SELF = _words("agreement contract document nda mnda")
"""What a contract calls itself."""

SYNONYMS = _table("""
    entire agreement, whole agreement, complete agreement, full agreement, sole agreement,
        entire understanding, full understanding, complete understanding, entire contract
    entire, whole, complete, full
    agreement, contract, accord
    supersede, replace, override, overrule, take the place of
    prior, previous, earlier, preceding, former
    amend, amendment, modify, modification, change, alter, alteration, variation, revise
    writing, written, write, wrote
    consent, approval, approve, authorization, authorisation, authorize, permission
    disclose, disclosure, reveal, divulge, expose, exposure
    use, utilize, utilise, usage, make use of
    protect, protection, safeguard, precaution
    confidential, confidentiality, secret, secrecy, confidence
    information, data
    purpose, aim, objective, goal
    breach, violation, violate, infringement, infringe, non compliance, contravention
    penalty, fine, liquidated damages
    terminate, termination, end, conclusion
    expire, expiration, expiry
    start, begin, commence, commencement
    continue, remain, persist, survive, stay
    govern, governed by, governing, construed, interpreted
    law, legislation, statute
    bind, binding, bound
    void, null and void, null
    invalid, unenforceable
    provision, clause, stipulation
    section, subsection, paragraph, part
    obligation, duty, commitment, responsibility
    remedy, relief, recourse
    injunction, injunctive relief, injunctive
    sign, signature, signatory, countersign
    notify, notice, notification, inform
    receive, receipt, obtain, get
    provide, give, supply, furnish
    keep, retain, maintain, preserve
    show, demonstrate, display
    ensure, make sure, see to it
    check, verify
    pay, payment, paid, payable
    buy, purchase
    delete, erase, remove, deletion
    compete, competition, competitor, competitive
    solicit, solicitation
    promptly, swiftly, quickly, without delay, without undue delay
    regarding, relating to, related to, concerning, with respect to, in respect of,
        with regard to, pertaining to, in connection with, in relation to
    according to, in accordance with, pursuant to, as per, in line with, in compliance with
    comply, compliance, abide by, adhere to
    include, including, contain, such as, for example, including but not limited to,
        including without limitation
    constitute, represent, comprise
    allow, permit
    need, require, necessary
    relevant, corresponding, applicable, respective
    update, bump
    create, make
    latest, newest, most recent
    repository, repo
    pull request, pr
    documentation, docs
    issue, ticket
    effective, in effect, in force, in full force and effect
    exception, exclusion
    general, miscellaneous
    term, duration
""")

OPPOSITES = _table("""
    before, after
    at least, at most, more than, less than
    either, both
    all, some
    include, exclude
    allow, prohibit, forbid, deny
    accept, reject, refuse
    enable, disable
    increase, decrease, reduce
    add, delete
    keep, delete, destroy
    start, terminate, stop
    first, last
    minimum, maximum
    public, private
    written, oral, verbal
    permanent, temporary, perpetual
    mandatory, voluntary
    gross, net
    open, close
    buy, sell
    higher, lower
    greater, lesser
    earlier, later
    tabs, spaces
    true, false
    manual, automatic
    hourly, daily, weekly, monthly, quarterly, annual, yearly
    monday, tuesday, wednesday, thursday, friday, saturday, sunday
    linux, windows, macos, android, ios
    development, staging, production
""")
"""Words that rule each other out, however alike their embeddings are."""

UNITS = {
    "duration": {
        "second": "second 1, sec 1, minute 60, min 60, hour 3600, hr 3600, ms 0.001",
        "day": "day 1, calendar day 1, week 7, fortnight 14, tag 1, tage 1, tagen 1, wochen 7",
        "business day": "business day 1, working day 1, workday 1, weekday 1",
        "month": "month 1, calendar month 1, year 12, monate 1, monaten 1, jahre 12, jahren 12",
    },
    "distance": {"mile": "mile 1", "metre": "km 1000, kilometer 1000, kilometre 1000, meter 1"},
    "share": {"percent": "% 1, percent 1, per cent 1"},
    "money": {
        "$": "$ 1, dollar 1",
        "usd": "usd 1, us$ 1",
        "€": "€ 1, eur 1, euro 1",
        "£": "£ 1, gbp 1",
        "¥": "¥ 1",
        "₹": "₹ 1",
        "chf": "chf 1",
    },
}
"""For each dimension, the units that convert exactly into each base."""

TOPICS = _table("""
    introduction, overview, background, preamble, recitals, about, summary
    parties, entities
    purpose, objective, aim, scope
    definitions, interpretation
    confidential information, protected information, sensitive information, proprietary information
    obligations, duties, responsibilities, commitments, undertakings, non disclosure,
        confidentiality
    exceptions, exclusions
    term, termination, duration, cancellation
    return, destruction
    remedies, breach, penalties, damages, relief, consequences, enforcement
    governing law, law, legal, jurisdiction, venue
    disputes, arbitration, mediation
    general, miscellaneous, overall, other, boilerplate
    entire agreement, integration
    amendments, changes, modifications
    severability
    assignment, successors
    notices
    warranties, disclaimer
    liability
    indemnification, indemnity
    intellectual property, proprietary rights, ownership, copyright
    payment, fees, compensation, billing, pricing, refunds
    privacy
    signatures, execution, attestation, acknowledgement, acceptance
    installation, setup, getting started
    contact, support, help
    licence, license, licensing
""")
"""Section titles that name a topic, where a title such as "Windows" names a case."""
