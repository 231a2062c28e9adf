"""The words that make a claim, as data. Patterns read outlines: see `outline.py`.

Of one kind, the first cue that fits a word wins. `team_claims.py` and `player_claims.py` have a
judge for each kind.
"""

from typing import NamedTuple

from flap.facts.rules import PHRASES as NUMBER_PHRASES
from flap.facts.scope import WEEKDAYS


class Cue(NamedTuple):
    kind: str
    value: str
    """What the words claim. Empty: they claim nothing of this kind here."""
    words: str
    """The words that carry the claim: plain phrases, with `|` between them."""
    before: str = ""
    after: str = ""
    """What must stand just before and just after them. Each word brings its trailing space.

    A group named `team` or `player` says whom the claim is about, where that isn't the subject.
    """


PHRASES = {
    **NUMBER_PHRASES,
    "record": r"(?:\( # - # \) )?",
    "the": r"(?:the )?(?:(?:host|home|hometown|visiting|rival|\w+ing|\w+ed|lowly) )?",
    "subject": r"(?:<team>|they) (?:\( # - # \) )?(?:, \w+ , )?(?:(?:\w+ly|then|still|also) )?"
    r"(?:(?:were|was) able to |managed to |went on to |came back to |rallied to |held on to )?",
    "team": r"(?P<team><team>) ",
    "player": r"(?P<player><player>) ",
    "words": r"(?:(?!(?:and|but|while|as|against|over|to|than) )[^ #,<]+ ){0,4}?",
    "role": r"(?:(?:star|young|point|shooting|power|small|veteran|rookie|starting|backup|reserve"
    r"|guard|forward|center|big|man|swingman) ){0,3}",
    "figures": r"double (?:figures?|digits?) ",
    "reach": r"(?:(?:who|that|to|in|into|with|reach\w*|scor\w+|finish\w*|hit|crack\w*|post\w*|get"
    r"|got|end\w*|up|put|manage\w*|were|also|record\w*|points|register\w*|tall\w+) ){1,4}",
    # "The only other Hawk" has no name in its outline.
    "of_a_team": r"(?:<team> (?:'s? )?|(?!start|reserve|bench|player)[a-z]+ (?=to |in ))?",
    "unit": r"(?:bench|second unit|reserves|subs)",
    "gap": r"(?:points? )?(?![-#]|percent|of |minutes|\w+s from|points? from)",
}

_BEAT = (
    "defeated|beat|topped|edged|downed|routed|outlasted|took down|blew out|held off|knocked off"
    "|crushed|upset|bested|trounced|dispatched|overcame|got past|throttled|demolished|stunned"
    "|dismantled|thrashed|toppled|cruised past|rolled past|edged out|destroyed|dominated"
)
_LED = "led|paced|leading|pacing"
_DAYS = "|".join(WEEKDAYS)

# fmt: off
CUES = (
    # Who won.
    Cue("result", "won", f"{_BEAT}|defeat|top|edge|take down|hold off", "{subject}",
        r"{the}<team> (?!'|{record}(?:on the (?:b|g)|in the |from |at the (?:\w+ ){0,2}line))"),
    Cue("result", "won", "defeating|beating", after=r"{the}<team> {record}(?:, )?# - # "),
    Cue("result", "lost", "defeated|beaten|routed|blown out|edged|downed|upset|topped",
        "{subject}(?:were|was|got) ", r"(?:by {the}<team>|# - #) "),
    Cue("result", "lost", "lost to|fell to|succumbed to|lose to|fall to", "{subject}",
        "{the}<team> "),
    Cue("result", "won", "won|prevailed|triumphed|win|prevail", "{subject}",
        r"(?:[.,]|# - #|by|at home|on the road|in overtime|on \w+day|the game|this (?:#|game)"
        r"|against|over|with) "),
    Cue("result", "lost", "lost|fell|lose", "{subject}",
        r"(?:[.,]|# - # (?!in the)|by|at home|on the road|in overtime|on \w+day|the game) ?"),
    Cue("result", "won", "win|victory", r"{team}'s? (?:# - # |# point )?"),
    Cue("result", "lost", "loss|defeat", r"{team}'s? (?:# - # |# point )?"),
    Cue("result", "won", "win|victory", r"(?:a|an|the) (?:\w+ )?(?:# - # |# point )(?:\w+ )?",
        r"(?:\.|over {the}<team>) "),
    Cue("result", "won", "win|victory|winning",
        r"(?<!not )(?:(?:# \w+|\)|bench|spot) in (?:the|a)|this was a(?: \w+)?) ",
        r"(?:[.,]|effort|cause) "),
    Cue("result", "lost", "loss|defeat|losing",
        r"(?:(?:# \w+|\)|bench|spot) in(?: the| a)?|this was a(?: \w+)?) ",
        r"(?:[.,]|effort|cause) "),

    Cue("result", "won", "win|victory", r"(?:coast|cruis|roll)\w* to (?:a|an|the) (?:\w+ )?"),
    Cue("result", "won", "win|victory", r"{subject}(?:got|earned|secured|took|claimed|picked up"
        r"|pulled out|came away with|escaped with) (?:a|an|the) (?:\w+ )?"),
    Cue("result", "lost", "loss|defeat", r"{subject}(?:took|suffered) (?:a|an|the) (?:\w+ )?"),
    Cue("mood", "lost", "bounce back|get back on track", r"(?:look|looking|hope|try) to "),
    Cue("mood", "won", "keep rolling|keep it rolling|continue their winning ways",
        r"(?:look|looking|hope|try) to "),

    # Who was at home.
    Cue("venue", "home", "host|hometown", "the ", "{team}"),
    Cue("venue", "road", "visiting", r"(?:the|\w+ed|beat|to|over) ", "{team}"),
    Cue("venue", "home", "hosted", "{subject}", "{the}<team> "),
    Cue("venue", "road", "visited", "{subject}", "{the}<team> "),
    Cue("venue", "home", "home", r"(?:a|an|the) (?:\w+ )?", "(?:win|victory|loss|defeat) "),
    Cue("venue", "road", "road", r"(?:a|an|the) (?:\w+ )?", "(?:win|victory|loss|defeat) "),
    Cue("venue", "home", "home", "(?:front of|before|on) (?:their|its) ",
        "(?:crowd|fans|court|floor) "),
    *(
        Cue("venue", place, words,
            r"(?:(?:\w+ed|beat|to) {the}<team> {record}(?:, )?(?:# - # )?(?:, )?"
            r"(?:on \w+day (?:\w+ )?)?|(?:won|lost|fell) (?:# - # )?|{team}(?:was|were|played) "
            r"|(?:a|the) (?:\w+ |# - # )?(?:win|victory|loss) )")
        for place, words in (("home", "at home"), ("road", "on the road"))
    ),
    Cue("venue", "home", "home", "{subject}(?:was|were) the ", "team "),
    Cue("venue", "road", "road|visiting|away", "{subject}(?:was|were) the ", "team "),
    Cue("city", "home", "<team>",
        r"(?:played|center|centre|arena|garden|forum|fieldhouse|hills|# - #(?: ,)?|\w+day(?: \w+)?) in ",
        r"(?:[.,]|on) "),
    Cue("arena", "home", "at|in|inside"),

    # The day. `game` is surely this game, and `maybe` could be another.
    Cue("day", "game", _DAYS, r"(?:(?:came|checked|come|went|headed|coming|heading|going) "
        r"(?:in to|into)|enter(?:ed|ing)) "),
    Cue("day", "maybe", _DAYS),

    # One team did better than the other.
    *(
        Cue("edge", f"{statistic} {side}", words, before)
        for statistic, words in (
            ("PTS", "outscored|out scored|outscoring|out scoring|outscore|out score"),
            ("REB", "outrebounded|out rebounded|outrebounding|out rebounding|outrebound"
                    "|out rebound"),
            ("AST", "outassisted|out assisted|outassisting|out assisting"),
            ("FG_PCT", "outshot|out shot|outshooting|out shooting|outshoot"),
        )
        for side, before in (
            ("less", r"(?:were|was|got|get|be|been|being|getting) (?:\w+ly |also |then )?"),
            ("more", ""),
        )
    ),
    Cue("edge", "REB more", "won|winning", after=r"the (?:rebound\w* battle|battle o\w the boards) "),
    Cue("edge", "REB less", "lost|losing", after=r"the (?:rebound\w* battle|battle o\w the boards) "),
    Cue("edge", "FG_PCT more", "superior|better", "(?:were|was) the ", "shoot(?:ers|ing team) "),
    Cue("edge", "PTS more", "pull away|pulled away", after="in the second half "),
    Cue("lead", "PTS more", "led|up|ahead", "{subject}(?:were |was )?",
        r"(?:{the}<team> )?(?:# - #|by #|at|after) "),
    Cue("lead", "PTS less", "trailed|down|behind", "{subject}(?:were |was )?",
        r"(?:{the}<team> )?(?:# - #|by #|at|after) "),

    # Margins. `final` is the result's, `stretch` one period's, and `so_far` the lead at a moment.
    Cue("margin", "PTS final", "#", r"(?:a|an|the|their|'s?) (?:\w+ )?",
        r"point (?:(?:road|home|blowout|overtime|comeback) )?(?:win|victory|loss|defeat) "),
    Cue("margin", "PTS final", "#",
        r"(?:won|lost|fell|win|winning|losing|prevailed|(?:defeat|beat|topp|edg|rout|lost to"
        r"|fell to)\w* (?:{the}<team> {record}|them ))(?: the game| this #)? ?by (?:just |only )?"
        r"(?:a margin of )?",
        "{gap}"),
    Cue("margin", "PTS stretch", "#", r"out ?scor\w+ (?:by )?(?:{the}<team> |them )?by "
        "(?:just |only )?", "{gap}"),
    Cue("margin", "REB stretch", "#", r"(?:out ?rebound\w+ (?:{the}<team> |them )?"
        r"|rebound\w* battle )by (?:just |only )?", "{gap}"),
    Cue("margin", "PTS so_far", "#", r"(?:led|leading|trail\w+|up|down|ahead) (?:{the}<team> )?"
        "(?:by )?(?:just |only )?", "{gap}"),
    Cue("margin", "PTS so_far", "#", after=r"point (?:halftime )?(?:lead|deficit|advantage) "),

    Cue("own", "TEAM-TOV", "#", r"turnovers (?:, )?while (?:only )?committing (?:just |only )?",
        r"(?:of (?:their|its) own|themselves|[.,]) "),

    # How many reached double figures.
    Cue("scorers", "", "#", r"(?:least|than|other|of|of the|of their|of its|of the \w+ 's) "),
    Cue("scorers", "all", "#", after=r"(?:different )?(?:{team}(?:' )?)?(?:players? |scorers )?"
        "(?<!# ){reach}{figures}"),
    Cue("scorers", "STARTERS", "#", after=r"(?:of (?:the|their|its) # )?(?:{team}(?:' )?)?"
        "starters {reach}{figures}"),

    # Other games, which the table can't settle.
    Cue("opponent", "next", "<other>|<team>",
        r"(?:against|hosts?|hosting|visits?|visiting|faces?|facing|plays?|playing|awaits?|welcomes?"
        r"|tak\w+ on|with|host to|versus) (?:the )?"),
    Cue("streak", "games", "#", after=r"(?:of (?:their|his|its|the) (?:last|past|first) #"
        r"|straight|consecutive|in a row|game (?:win|los)\w* streak) "),

    # Whose player he is.
    Cue("member", "", "<team>", r"(?:former|ex|old) "),
    Cue("member", "of", "<team>", after=r"{record}(?:, \w+ , )?(?:was|were) (?:\w+ )?"
        r"(?:led|paced|carried) (?:\w+ ){0,3}?by {words}(?:# \w+ (?:\w+ )?from )?{player}"),
    Cue("member", "of", "<team>", after=r"(?:'s? )?{role}(?:(?:backcourt |frontcourt )?"
        r"(?:duo |tandem |trio )?of )?(?<!> )(?<!> of ){player}"),
    Cue("member", "of", "<team>", after=r"(?:also )?(?:got|received) (?:[^ ,<]+ ){1,7}?from "
        "{role}{player}"),
    Cue("member", "of", "<team>", "^for (?:the )?", ", {player}"),
    Cue("member", "of", "<team>", "{player}of the "),
    Cue("member", "of", "<team>", r"(?:led|paced|leading|pacing|carried|lead|pace) (?:all |the )?"),
    Cue("member", "of", "<team>",
        r"(?:the way|the charge|scorers?|point man|bright spot|bench|unit|scoring|start(?:ed)?"
        r"|double|figures|# \w+|\)|(?:scored|added|had|with) #|play(?:s|ed|ing)) for (?:the )?"),
    Cue("member", "of", "<team>", "(?:only|lone) (?:other )?", "(?:players?|starters?|to|in) "),

    # In a passage about one team, these words make a player its own.
    Cue("teammate", "of", "<player>", "^", r"(?:followed|was (?:next|right behind)"
        r"|was the only other (?!<)|(?:led|paced) the {unit} (?!for)|also (?!\w+ for))"),
    Cue("teammate", "of", "<player>", ", (?:while|and) ", "(?:chipped|pitched) in "),

    # Whether he played, and in what role.
    Cue("role", "", "bench", r"(?:after|since) \w+ing off the "),
    Cue("role", "", "was out", "who "),
    Cue("role", "bench", "bench|pine", r"off (?:of )?(?:the|their) (?:<team> (?:'s? )?)?"),
    Cue("role", "bench", "bench|second unit|reserves",
        r"(?:led|paced|leading|lead|pace|pacing) (?:the |all |their )?(?:<team> (?:'s? )?)?"),
    Cue("role", "bench", "reserve|bench", "in (?:a|his) ", "role "),
    Cue("role", "bench", "bench", "(?:a|with) ", "(?:leading|high|best) "),
    Cue("role", "bench", "reserve", after="{role}{player}"),
    Cue("role", "starter", "starter|starters",
        r"(?:(?:only|lone) (?:other )?|(?:led|paced) (?:the|all) )(?:<team> (?:'s? )?)?"),
    Cue("role", "starter", "started", r"(?:<player>|he|who) (?:, who )?(?:also |again )?",
        r"(?:[.,]|in place|in the place|for|at (?:point|center|power|small|shoot)\w*|and|alongside"
        r"|the game (?:[.,]|at|and|for)) "),
    Cue("role", "starter", "start", r"(?:got|drew|made|earned|getting|drawing|received) "
        r"(?:the|a|another) (?:spot )?", "(?!of |to )"),
    Cue("role", "starter", "starting lineup", r"(?:was|moved|inserted|stepped) in(?:to)? the "),
    Cue("role", "starter", "starter", "(?:as|was) a "),
    Cue("role", "bench", "reserve|substitute", "(?:as|was) a "),
    Cue("role", "played", "played|appeared", "{player}", r"(?:\.|in (?:the|this) game) "),
    Cue("role", "absent", "without", r"(?:were|was|played|playing|play|game|^|, |even) ?",
        r"(?:the services of )?{role}{player}(?!'|on the (?:floor|court)|for (?:most|much|the))"),
    Cue("role", "absent", "did not play|did n't play|sat out|was inactive|was sidelined|was out"
        "|missed the game|did not dress|did not suit up", r"{player}(?:\( \w+ \) )?(?:, who )?",
        r"(?:[.,]|with (?:an?|the) |due|because|for rest|on \w+day|in this|this|tonight|and) ?"),

    # Double-doubles.
    Cue("double", "", "double double|triple double",
        r"(?:near\w*|almost|shy|short|away|miss\w*|flirt\w*|close|threat\w*|approach\w*|toward"
        r"\w*|without|of (?:a|an|another|his)|to a|from|usual|average\w*|potential) (?:\S+ ){0,5}"),
    Cue("double", "", "double double|triple double",
        after="(?:machine|threat|streak|watch|(?:and (?:a )?double double )?, respectively) "),
    Cue("double", "double-double", "double double"),
    Cue("double", "triple-double", "triple double"),
    Cue("figures", "10", "double figures|double digits",
        r"(?:<player> |he |players? |starters? |<team> |only other \w+ ){reach}"),

    # His rank. The value is the field: the game, his team, or one of its units.
    Cue("high", "GAME", "game high|game best"),
    Cue("high", "TEAM", "team high|team best|team leading"),
    Cue("high", "BENCH", "bench high|bench leading|bench best"),
    Cue("led", "BENCH", f"{_LED}|lead|pace", after=r"(?:the way for )?(?:the|all|their) "
        r"(?:<team> (?:'s? )?)?{unit} "),
    Cue("led", "BENCH", _LED, after=r"(?:the way for (?:the )?)?<team> (?:'s? )?{unit} "),
    Cue("led", "BENCH", _LED, after=r"(?:[^ #,]+ ){1,6}off the bench "),
    Cue("led", "BENCH", "led|paced", r"{unit} (?:was|were) ", "by {role}{player}"),
    Cue("led", "STARTERS", _LED, after=r"(?:the way for )?(?:the |all )?(?:<team> (?:'s? )?)?"
        "(?:starters|starting|first unit) "),
    Cue("led", "GAME", _LED, after="(?:all (?:scorers|players)|the game|both teams) "),
    Cue("led", "TEAM", "led|paced", r"(?:<team>|they|team) {record}(?:was|were) (?:\w+ )?",
        r"(?:in \w+ )?by {role}{player}"),
    Cue("led", "TEAM", _LED, after=r"(?:the way|the charge|(?:the |his |all )?(?:<team>|team"
        r"|squad|club|visitors|hosts)) (?!{record}(?:to|past|back|over|on a|in a|down|into) )"),
    Cue("led", "GAME", "high scorer|leading scorer|top scorer", "the game 's "),
    Cue("led", "TEAM", "high point man|leading scorer|top scorer",
        r"(?:was|as) (?:the |their )?(?:(?:<team>|team) (?:'s? )?)?"),
    Cue("place", "rank", "second|third|fourth", r"(?:was|finished|ranked) ", "on the team "),
    Cue("place", "rank", "second|third|fourth", r"was (?:the |their )?(?:(?:<team>|team) 's? )?",
        "(?:leading|highest) scorer "),
    Cue("behind", "next", "next|behind", r"(?:<player> |<player> \) )(?:was|were|checked in) "
        r"(?:right |just |close |n't far |not far )?", r"(?:him )?(?:with|,|in line) "),
    Cue("only", "other", "only other|lone other", after=r"{of_a_team}"
        r"(?:(?P<unit>starter|reserve|bench player)s? |players? |member of the \S+ )?"
        r"(?:(?:on|for) the \S+ )?{reach}{figures}"),
    Cue("only", "alone", "only|lone", "the ", after=r"{of_a_team}"
        r"(?:(?P<unit>starter|reserve|bench player)s? |players? )?(?<!only ){reach}{figures}"),
)
# fmt: on
