"""What the guards know of English, as data. Each line of a table is one meaning."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(text: str) -> list[list[str]]:
    """One row for each line, or for each run of lines that end in commas."""
    rows = text.replace(",\n", ",").strip().split("\n")
    return [[phrase.strip() for phrase in row.split(",")] for row in rows]


LIGHT = _words("""
    a an the this that these those it its they them their he his she her is are was were be been
    being am has have had do does did of in on at to for from by with as into onto under per via
    about and or any all each every either both such said which who whom whose what there here then
    than so also please hereby herein hereto hereof hereunder thereof thereto therein s etc
    expressly explicitly explicit duly very much just simply further apply applies govern governs
    governed governing construed constitute constitutes represents embodies encapsulates
    aforementioned aforesaid above foregoing agreed stated relevant corresponding respective
    related
""")
"""Words that carry no provision of their own."""

LIGHT_PHRASES = _table("""
    regarding, relating to, concerning, with respect to, in respect of, with regard to,
        pertaining to, in connection with, in relation to
    according to, in accordance with, pursuant to, in line with, under the auspices of
    in order to, so as to, as well
    set forth, set out in, for a period of
""")

PIVOTS = _words("to from by for than into over under with on in")
"""Light words around which an exchange reverses the meaning: "from A to B"."""

VERBS = _words("shall must may will should is are was were can cannot do does not has have")
"""A phrase with one of these is a sentence, not a title."""

ENGLISH = _words("""
    the and of with that this are from your you any shall must may not its when which their our
    should each
""")
"""Common words that other languages lack."""

FOREIGN_NEGATIONS = _words("""
    nicht kein keine keinen keinem keiner nie niemals pas jamais aucun aucune no nunca non mai não
    niet geen nooit inte ikke ej не нет ні δεν لا ليس לא אין 不 没 未 无 非 禁
""")

OPERATORS = _table("""
    not, no, never, nothing, none, nobody, neither, in no event, under no circumstances,
        avoid, avoids, refuse to, refuses to, fail to, fails to, failure to, unable to, cease,
        ceases, stop, skip, prevent, prevents, prohibited, forbidden, banned, disallowed,
        discouraged, instead of, rather than, hardly, rarely, seldom
    must, shall, will, agree to, agrees to, undertake to, undertakes to, commit to, commits to,
        obligated to, obliged to, required to, have to, has to, need to, needs to,
        only valid if, valid only if, only effective if, effective only if
    may, can, might, could, entitled to, permitted to, allowed to, free to, reserve the right to,
        reserves the right to, have the right to, has the right to, optional, optionally, possibly
    should, ought to, encouraged to, recommended, try to, attempt to, endeavor to, endeavour to
    must not, cannot, can not, may not, prohibited from, forbidden to, refrain from, barred from,
        not permitted to, not allowed to, agree not to, agrees not to
    need not, not required to, not obligated to, not obliged to, not have to, not need to
""")
"""What sets the mood of the words that follow."""

CONDITIONS = _table("""
    if, in the event that, in the event of, in case, in case of, provided that, providing that,
        so long as, as long as, on condition that, to the extent, when, whenever, once, upon
    unless, except, excepting, excluding, other than, save for, save as, apart from,
        with the exception of, subject to, notwithstanding, nonetheless, nevertheless, however
""")
"""What narrows a whole sentence, wherever it stands."""

LIMITS = _table("""
    only, solely, exclusively, strictly for
    without
    before, prior to, in advance of, ahead of
    after, subsequent to, thereafter
    within, no later than, not later than
    until, till
    during, throughout
    at least, no less than, not less than, no fewer than, a minimum of, or more, or older
    at most, no more than, not more than, up to, a maximum of, or less, or fewer
    more than, greater than, in excess of, exceed, exceeds, exceeding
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

SELF = _words("agreement contract document nda mnda section clause")
"""What a contract calls itself."""

SYNONYMS = _table("""
    entire, whole, complete, full, complete and sole, sole and entire, complete and exclusive,
        full and final, full and complete
    agreement, contract, accord
    supersede, replace, override, overrule, take the place of
    prior, previous, earlier, preceding, former
    amend, amendment, modify, modification, change, alter, alteration, variation, revise
    writing, written, write, wrote
    consent, approval, approve, authorization, authorisation, authorize, permission, consensus
    disclose, disclosure, reveal, divulge, expose, exposure, unveil
    use, utilize, utilise, usage, make use of
    protect, protection, safeguard, precaution
    confidential, confidentiality, secret, secrecy, confidence
    information, info, data
    rest, remainder
    purpose, aim, objective, goal
    breach, violation, violate, infringement, infringe, non compliance, contravention
    penalty, fine, liquidated damages
    terminate, termination, end, conclusion
    expire, expiration, expiry
    start, begin, commence, commencement
    continue, remain, persist, survive, stay, endure, last for
    law, legislation, statute, legal framework, legal system
    bind, binding, bound, binding upon, legally binding, legally enforceable, apply to
    void, null and void, null
    invalid, unenforceable
    provision, clause, stipulation
    section, subsection, paragraph, part
    obligation, duty, commitment, responsibility
    remedy, relief, recourse
    injunction, injunctive relief, injunctive
    sign, signature, countersign, endorse
    notify, notice, notification, inform, tell
    log in, sign in, log on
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
    comply, compliance, abide by, adhere to
    goods, products, merchandise
    cost, expense
    reimburse, repay, refund
    legal action, legal proceedings, lawsuit, litigation
    dispute, controversy, disagreement
    limit, restrict, restriction, limitation
    liable, liability
    warrant, warranty, guarantee
    discussion, talk, negotiation
    help, assist, assistance
    select, choose, pick
    error, mistake
    large, big
    include, including, contain, such as, for example, including but not limited to,
        including without limitation
    allow, permit
    need, require, necessary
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
    term, duration, period
""")

OPPOSITES = _table("""
    before, after
    above, below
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

RATES = _words("minute hour day daily night week month quarter year annual annum")
"""What turns an amount into a rate."""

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
    introduction, overview, background, preamble, recitals, summary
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
    signatures, execution, attestation, ratification, acknowledgement, acceptance
    installation, setup, getting started
    usage, how to use, examples
    configuration, settings, options
    documentation
    tests, testing
    security
    development, contributing, contributions
    contact, support, help
    licence, license, licensing
""")
"""Section titles that name a topic, where a title such as "Windows" names a case."""
