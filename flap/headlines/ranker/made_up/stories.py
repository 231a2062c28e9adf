"""Short invented stories. Each has several headlines, so the headline says what to work out."""

import random
from collections.abc import Callable

from flap.headlines.article import Article
from flap.headlines.ranker.made_up import wording

# A headline's subject, the article's, and the form of its numbers.
_MEASURES = (
    ("[Revenue|Sales]", "[Revenue|Sales|The company's revenue|Quarterly sales]", "${} million"),
    ("[Profit|Earnings]", "[Profit|Earnings|Net income|The bank's profit]", "${} [m|b]illion"),
    ("[Budget|Spending|Deficit]", "[The budget|Spending|The deficit|Funding]", "${} billion"),
    ("[Price|Fare|Rent|Fee]", "[The price|The average fare|Rent|The fee|The cost]", "${}"),
    ("[Shares|Stock]", "[Shares|The stock|The share price]", "${}"),
    ("[Attendance|Enrollment]", "[Attendance|Enrollment|Membership|Turnout]", "{}[| people]"),
    ("[Cases|Arrests|Complaints]", "The number of [cases|arrests|complaints|thefts]", "{}"),
    ("[Staff|Workforce]", "[The staff|The workforce|Headcount]", "{} [employees|workers|jobs]"),
    ("[Users|Audience]", "[The audience|The user base|Traffic]", "{} million[| users| visitors]"),
    ("[Output|Exports]", "[Output|Production|The harvest|Exports]", "{} [tons|units|barrels]"),
)
_NOW = "[this [quarter|year|month|week]|in the [first|second|third|fourth|latest] quarter|today|]"
_THEN = "[last [quarter|year|month]|a [year|month|decade] [ago|earlier]|the year before|before|]"
_CHANGES = (
    "{subject} {moved} from {old} to {new} {now}.",
    "{subject} {moved} from {old} {then} to {new} {now}.",
    "{subject} {moved} to {new} {now}[,|] from {old} {then}.",
    "{subject} [was|hit|reached|came to|totaled] {new} {now}, {way} from {old} {then}.",
    "{subject} [was|reached|came in at] {new} {now}, [compared [with|to]|versus|against]"
    " {old} {then}.",
    "{subject} [was|stood at] {old} {then}. [Now it is|It has since {moved} to|It is now] {new}.",
    "[After|From] {old} {then}, {lowered} {moved} to {new} {now}.",
    "{subject} [went|has gone|moved] from {old} to {new} {now}.",
)
_UP = (
    "[rose|grew|climbed|jumped|increased|soared|surged]",
    "up",
    "[Up|Up|Rises|Jumps|Grows|Climbs|Soars|Surges|Gains|Increases|Rose]",
    "[Jump|Rise|Increase|Gain|Growth|Hike]",
)
_DOWN = (
    "[fell|dropped|declined|slid|shrank|plunged|decreased]",
    "down",
    "[Down|Down|Falls|Drops|Slides|Shrinks|Plunges|Declines|Sinks|Cut|Fell]",
    "[Drop|Fall|Decline|Cut|Decrease|Plunge]",
)
_PERCENTS = (4, 5, 8, 10, 12, 15, 20, 25, 30, 35, 40, 45, 50, 60, 70, 75, 80)
_SCALE_LETTERS = {"million": "M", "billion": "B"}

_Story = tuple[str, list[tuple[str, int]]]
"""A text, and headlines with their answers."""


def invent(rng: random.Random) -> Article:
    tell: Callable[[random.Random], _Story] = rng.choices(
        [_change, _lead, _part, _prize, _toll, _poll, _rest], [10, 1, 2, 2, 2, 2, 3]
    )[0]
    text, headlines = tell(rng)
    masked, answer = rng.choice(headlines)
    text = " ".join(wording.vary(text, rng).split()).replace(" .", ".").replace(" ,", ",")
    masked = " ".join(wording.vary(masked, rng).split())
    return Article(text[0].upper() + text[1:], None, masked, str(answer))


def _change(rng: random.Random) -> _Story:
    topic, subject, form = (wording.vary(each, rng) for each in rng.choice(_MEASURES))
    rises = rng.random() < 0.55
    moved, way, verb, noun = _UP if rises else _DOWN
    old = rng.choice([20 * rng.randint(1, 24), rng.randint(30, 480)])
    step = max(round(old * rng.choice(_PERCENTS) / 100), 1)
    new, percent = old + step if rises else old - step, round(100 * step / old)
    words = {"subject": subject, "lowered": subject.lower(), "now": _NOW, "then": _THEN}
    text = rng.choice(_CHANGES).format(
        old=form.format(old), new=form.format(new), moved=moved, way=way, **words
    )
    blank = "$" * ("$" in form) + "____"
    blank += "".join(letter for word, letter in _SCALE_LETTERS.items() if word in form)
    in_percent = (
        f"[[{topic}|{topic}|] {verb} [|||by ]____[%|%|%| Percent][||| This Year| in a Quarter]"
        f"|[A |]____% {noun}[| in {topic}]|{topic} [Sees|Posts] ____% {noun}]"
    )
    if rng.random() < 0.15:
        # A stated figure wins over our own, which rounding can make differ.
        percent += rng.choice([0, 1])
        text += f" That is a {noun.lower()} of {percent}%."
    return text, [
        *[(in_percent, percent)] * 4,
        (f"{topic} {verb} [by |]{blank}", step),
        (f"{topic} [{verb} to|Hits|Reaches|Now at] {blank}", new),
        (f"{topic} [{verb} to|Hits] {blank}", new),
    ]


def _lead(rng: random.Random) -> _Story:
    behind = rng.randint(30, 44)
    ahead = behind + rng.randint(2, 15)
    first, second = rng.sample(["Grady", "Novak", "Ortiz", "Lund", "Kerr"], 2)
    text = (
        f"[{first} leads {second} {ahead}% to {behind}% in a new poll"
        f"|A new [poll|survey] [puts|has] {first} at {ahead}%,"
        f" [to|with|against] {behind}% for {second}]."
    )
    lead = f"{first} [[Has|Takes|Opens] ____-Point Lead|[Leads by|Up] ____[| Points]]"
    return text, [*[(lead, ahead - behind)] * 2, (f"{first} [Hits|Polls at] ____%", ahead)]


def _part(rng: random.Random) -> _Story:
    whole = rng.choice([20, 25, 40, 50, 60, 80, 120, 200])
    part = rng.randint(2, whole - 2)
    things = wording.vary("[stores|schools|bridges|wells|clinics|flights]", rng)
    text = (
        f"[Of [the |]{whole} {things} [checked|inspected], {part} failed"
        f"|Inspectors say {part} [of|out of|of the] {whole} {things} failed]."
    )
    return text, [
        (f"____% of {things.title()} Fail[| Inspection]", round(100 * part / whole)),
        (f"____ {things.title()} Fail[| Inspection]", part),
        (f"[Only |Just |]____ {things.title()} Pass[| Inspection]", whole - part),
    ]


def _prize(rng: random.Random) -> _Story:
    count = rng.choice([2, 2, 3, 3, 4, 5])
    names = wording.named_people(count, rng)
    won = "[____ [Scientists |Writers |][Win|Share] Prize|Prize Goes to ____]"
    arrested = "[____ [Men |Suspects |][Arrested|Charged]|Cops Arrest ____]"
    deed, headline = rng.choice(
        [
            ("[won|shared] the prize", won),
            ("were [arrested|charged]", arrested),
            ("were rescued", "[____ [Hikers |Climbers |]Rescued|Crews Rescue ____]"),
            ("[resigned|were fired]", "____ [Executives|Officials|Aides] [Quit|Fired|Out]"),
        ]
    )
    when = f"[today|on Monday|on May {rng.randint(6, 28)}|after {rng.randint(6, 30)} days]"
    return f"{names} {deed} {when}.", [(headline, count)]


def _toll(rng: random.Random) -> _Story:
    dead, hurt = rng.sample(range(2, 24), 2)
    event = wording.vary("[fire|crash|blast|storm|shooting|flood]", rng)
    injured = f"{wording.spelled(hurt, rng)} [others|more|people]"
    text = (
        f"[A {event} killed {wording.mixed_people(dead, rng)} [today|overnight],"
        f" and injured {injured}"
        f"|{wording.mixed_people(dead, rng)} [died|were killed] in a {event}. Officials say"
        f" {injured} were [hurt|injured|wounded]]."
    )
    killed = f"[{event.title()} Kills ____|____ [Dead|Killed|Die] in {event.title()}]"
    return text, [(killed, dead), (killed, dead), (f"____ [Hurt|Injured] in {event.title()}", hurt)]


def _poll(rng: random.Random) -> _Story:
    share = rng.choice([*range(8, 48), *range(53, 90)])
    who = wording.vary("[adults|voters|teens|workers|parents|drivers|Americans]", rng)
    does = wording.vary("[trust banks|own a home|vote early|feel safe|save money|read books]", rng)
    text = f"[A new [poll|survey] finds that |][just |only |]{share}% of {who} [say they |]{does}."
    asked = f"[Poll: |]____% of {who.title()}"
    denied = f"{asked} [Don't|Don't|Do Not|Never] {does.title()}"
    return text, [(denied, 100 - share), (f"{asked} {does.title()}", share)]


def _rest(rng: random.Random) -> _Story:
    """The headline names or counts a part of a group, and asks for the others."""
    total = rng.randint(5, 48)
    part = rng.randint(2, total - 2)
    everyone = wording.spelled(total, rng)
    if rng.random() < 0.4:
        text = (
            f"A [boat|ferry|bus|plane] [carrying|with] {everyone} people [sank|crashed]."
            f" [Crews|Rescuers] [saved|rescued] {wording.spelled(part, rng)}[| of them], and"
            " [the rest|the others] are missing."
        )
        missing = f"[{part} Rescued, |{part} Saved, |]____ Missing [After|in] [Wreck|Accident]"
        return text, [*[(missing, total - part)] * 2, ("____ Rescued After Wreck", part)]
    one = wording.vary("[mayor|judge|pilot|coach|senator|general|cleric|singer]", rng)
    deed = wording.vary("[killed|arrested|charged|freed|injured|convicted]", rng)
    text = (
        f"[{everyone} people, [including|among them] [a|the] {one}, were {deed} [today|Monday]"
        f"|[A|The] {one} was [among|one of] {everyone} people {deed} [today|Monday]]."
    )
    one, deed = one.title(), deed.title()
    others = f"[{one}, ____ [Others|Others|More] {deed}|{deed}: {one} and ____ Others]"
    return text, [*[(others, total - 1)] * 2, (f"[{one} Among |]____ {deed}", total)]
