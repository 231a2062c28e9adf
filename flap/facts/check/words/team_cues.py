"""The words that make a claim about a team or the game.

`setting_claims.py` judges the place and the day, and `team_claims.py` the other kinds.
"""

from flap.facts.check.words.cues import Cue
from flap.facts.extract.scope import WEEKDAYS

_BEAT = (
    "defeated|beat|topped|edged|downed|routed|outlasted|took down|blew out|held off|knocked off"
    "|crushed|upset|bested|trounced|dispatched|overcame|got past|throttled|demolished|stunned"
    "|dismantled|thrashed|toppled|cruised past|rolled past|edged out|destroyed|dominated"
    "|rallied past|edged past|slipped past|pushed past|ran past|blew past|squeaked past|nipped"
)
_GAP = r"(?:advantage|edge|margin|difference|differential|deficit|disadvantage|gap|disparity)"
_DAYS = "|".join(WEEKDAYS)

# fmt: off
TEAM_CUES = (
    # Who won.
    Cue("result", "won", f"{_BEAT}|defeat|top|edge|take down|hold off", "{subject}",
        r"{the}<team> (?!'|{record}(?:on the (?:b|g)|in the |from |at the (?:\w+ ){0,2}line"
        r"|# - # in {a_period}))"),
    Cue("result", "won", "past|over",
        r"(?:led|leads?|leading|(?:lift|power|push|propel|carr|spark)\w*) (?:the )?{team}{record}",
        "{the}<team> (?!')"),
    Cue("result", "won", "defeating|beating", after=r"{the}<team> {record}(?:, )?# - # "),
    Cue("result", "lost", "defeated|beaten|routed|blown out|edged|downed|upset|topped",
        "{subject}(?:were|was|got) ", r"(?:by {the}<team>|# - #) "),
    Cue("result", "lost", "lost to|fell to|succumbed to|lose to|fall to", "{subject}",
        "{the}<team> "),
    Cue("result", "won", "won|prevailed|triumphed|win|prevail|came out on top|were victorious",
        "{subject}",
        r"(?:[.,]|# - #|by|at home|on the road|in overtime|on \w+day|the game|this (?:#|game)"
        r"|against|over|with) "),
    Cue("result", "lost", "lost|fell|lose", "{subject}",
        r"(?:[.,]|# - # (?!in the)|by|at home|on the road|in overtime|on \w+day|the game) ?"),
    Cue("result", "won", "win|victory", r"{team}'s? (?:# - # |# point )?"),
    Cue("result", "lost", "loss|defeat", r"{team}'s? (?:# - # |# point )?"),
    Cue("result", "won", "win|victory|upset|rout",
        r"(?:a|an|the) (?:\w+ )?(?:# - # |# point )(?:\w+ )?",
        r"(?:\.|over (?!(?:the )?<other>)\S+) "),
    Cue("result", "won", "win|victory|winning",
        r"(?<!not )(?:in (?:the|a)(?: # - #| road| home| easy| big| blowout)?"
        r"|this was a(?: \w+)?) ",
        r"(?:[.,]|effort|cause|on \w+day|(?:over|against) (?:the )?<team>) "),
    Cue("result", "lost", "loss|defeat|losing",
        r"(?:in(?: the| a)?(?: road| home)?|this was a(?: \w+)?) ",
        r"(?:[.,]|effort|cause|on \w+day|(?:to|against) (?:the )?<team>) "),

    Cue("result", "won", "win|victory", r"(?:coast|cruis|roll)\w* to (?:a|an|the) (?:\w+ )?"),
    Cue("result", "won", "win|victory", r"{subject}(?:got|earned|secured|took|claimed|picked up"
        r"|pulled out|came away with|escaped with) (?:a|an|the) (?:\w+ )?"),
    Cue("result", "lost", "loss|defeat",
        r"{subject}(?:took|suffered|picked up) (?:a|an|the) (?:\w+ )?"),
    Cue("result", "won", "win|victory", r"(?:seal|secure|pull out) (?:the|a) ", r"\. "),
    Cue("result", "won", "win|victory", "in their ", "[.,] "),
    Cue("result", "lost", "loss|defeat", "in their ", "[.,] "),
    Cue("result", "won", "win|victory", "^(?:with|despite|in) the ", ", (?:the )?{team}"),
    Cue("result", "lost", "loss|defeat", "^(?:with|despite|in) the ", ", (?:the )?{team}"),
    Cue("result", "won", "win|victory", r"to # - # with (?:the|a|this) (?:\w+ )?"),
    Cue("result", "lost", "loss|defeat", r"to # - # with (?:the|a|this) (?:\w+ )?"),
    Cue("record", "won", "improved|improve|improves|improving", "{new_record}", "to # - # "),
    Cue("record", "lost", "fell|fall|falls|falling", "{new_record}", "to # - # "),
    Cue("fate", "lost", "was n't enough|was not enough", "but (?:it|that) ",
        r"(?:\.|(?:to (?:get|secure|earn|pull out)|for) (?:the|a) (?:win|victory)) "),
    Cue("mood", "lost", "bounce back|get back on track", r"(?:look|looking|hope|try) to "),
    Cue("mood", "won", "win|victory", r"build (?:off|on|off of) this "),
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
            r"(?:on \w+day (?:\w+ )?)?|(?:^|<team> , )playing |(?:won|lost|fell) (?:# - # )?"
            r"|{team}(?:was|were|played) "
            r"|(?:a|an|the) (?:\w+ |# - # |# point )?(?:win|victory|loss) )")
        for place, words in (("home", "at home"), ("road", "on the road"))
    ),
    Cue("venue", "home", "home", "{subject}(?:was|were) the ", "team "),
    Cue("venue", "road", "road|visiting|away", "{subject}(?:was|were) the ", "team "),
    Cue("city", "home", "<team>",
        r"(?:played|won|lost|center|centre|arena|garden|forum|fieldhouse|hills|# - #(?: ,)?"
        r"|\w+day(?: \w+)?) in ",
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
            ("less", r"(?:were|was|got|get|be|been|being|getting) "
                     r"(?:\w+ly |also |then |still |(?:once )?again )?"),
            ("more", ""),
        )
    ),
    Cue("edge", "REB more", "won|winning", after="{the_boards}"),
    Cue("edge", "REB less", "lost|losing", after="{the_boards}"),
    Cue("edge", "FG_PCT more", "superior|better", "(?:were|was) the ", "shoot(?:ers|ing team) "),
    Cue("edge", "FG_PCT more", "better", "shot ", "than "),
    *(
        Cue("edge", f"{statistic} {side}", words, r"\w+ ", f"{noun} than {{the}}<team> ")
        for statistic, noun in (("REB", "rebounds"), ("AST", "assists"), ("TOV", "turnovers"))
        for side, words in (("more", "more"), ("less", "fewer"))
    ),
    Cue("edge", "REB more", "advantage|edge", r"{subject}\w+ (?:a|an|the) (?:# - # )?rebounding "),
    Cue("edge", "REB more", "advantage|edge", r"{subject}\w+ (?:a|an|the) (?:# - # )?",
        "(?:on the (?:boards|glass)|in rebound(?:s|ing)) "),
    Cue("edge", "PTS more", "pull away|pulled away", after="in the second half "),
    Cue("edge", "PTS more", "won|dominated", "{subject}", "{a_period}"),
    Cue("edge", "PTS less", "lost", "{subject}", "{a_period}"),
    Cue("edge", "REB more", "dominated|controlled|owned", "{subject}",
        "(?:on )?the (?:boards|glass) "),
    Cue("key", "REB", "rebounding", "^",
        r"was (?:\w+ ){0,3}(?:key|factor|difference) for (?:the )?{team}"),
    Cue("key", "REB", "key|difference",
        after=r"for (?:the )?{team}was (?:the |their )?rebounding "),
    Cue("lead", "PTS more", "led|up|ahead", "{subject}(?:were |was )?",
        r"(?:{the}<team> )?(?:[,(] )?(?:# - #|by #|at|after) "),
    Cue("lead", "PTS more", "lead|advantage",
        r"{subject}(?:took|held|had|built|carried|\w+ out to) "
        r"(?:a|an) (?:# - #|# point) (?:halftime )?"),
    Cue("lead", "PTS less", "trailed|down|behind", "{subject}(?:were |was )?",
        r"(?:{the}<team> )?(?:[,(] )?(?:# - #|by #|at|after) "),

    # Margins. `final` is the result's, `stretch` one period's, and `so_far` the lead at a moment.
    *(
        Cue("margin", f"{statistic} stretch", "#", before, after)
        for statistic, noun in (
            ("OREB", "offensive (?:rebound|board)"), ("REB", "(?:rebound|board)"),
            ("AST", "assist"), ("TOV", "turnover"), ("STL", "steal"), ("BLK", "block"),
        )
        for before, after in (
            ("(?<!# - )", rf"(?:{noun} {_GAP}|(?:more|fewer) {noun}s|{noun}s (?:more|fewer)) "),
            (rf"{noun}(?:ing)? (?:{_GAP} (?:of|was)|battle by) (?:just |only )?", "{gap}"),
            (rf"(?:{_GAP} of|(?:<team>|them|won|lost) by) (?:just |only )?",
             rf"(?:{noun}s|(?:on the|in) {noun}(?:s|ing)) "),
        )
    ),
    Cue("margin", "REB stretch", "#", r"(?:<team>|them) by |(?:plus|\+) ", "on the glass "),
    Cue("margin", "REB stretch", "#", r"(?:won|lost) the (?:boards|glass) by ", "{gap}"),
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
    Cue("margin", "PTS so_far", "#",after=r"point (?:halftime )?(?:lead|deficit|advantage) "),

    Cue("half", "PTS", "#", after="(?:first|second) half points "),
    Cue("own", "TEAM-TOV", "#", r"turnovers (?:, )?while (?:only )?committing (?:just |only )?",
        r"(?:of (?:their|its) own|themselves|[.,]) "),
    Cue("own", "TEAM-FGM", "#", r"(?:# assists on (?:their )?|assist\w+ on # of (?:their|its) )",
        "{baskets}"),
    Cue("own", "TEAM-AST", "#", r"assist\w+ on ", "of (?:their|its) # {baskets}"),

    # How many reached double figures.
    Cue("scorers", "", "#",
        r"(?:least|than|other|of|of the|of their|of its|of the \w+ 's|<team> 's?) "),
    Cue("scorers", "all", "#", after=r"(?:different )?(?:{team}(?:' )?)?(?:players? |scorers )?"
        "(?<!# ){reach}{figures}"),
    Cue("scorers", "STARTERS", "#", after=r"(?:of (?:the|their|its) # )?(?:{team}(?:' )?)?"
        "starters (?:for (?:the )?<team> )?{reach}{figures}"),

    # Other games, which the table can't settle.
    Cue("opponent", "next", "<other>|<team>",
        r"(?:against|hosts?|hosting|visits?|visiting|faces?|facing|plays?|playing|awaits?|welcomes?"
        r"|tak\w+ on|(?:matchup|date|showdown|tangle|off) with|host to|versus) (?:the )?"),
    Cue("streak", "games", "#", after=r"(?:of (?:their|his|its|the) (?:last|past|first) #"
        r"|straight|consecutive|in a row|game (?:win|los)\w* streak) "),
)
# fmt: on
