"""The words that make a claim about a player. `player_claims.py` judges each kind."""

from flap.facts.check.words.cues import Cue

_LED = "led|paced|leading|pacing"

# fmt: off
PLAYER_CUES = (
    # Whose player he is.
    Cue("member", "", "<team>", r"(?:former|ex|old) "),
    Cue("member", "of", "<team>", after=r"{record}(?:, \w+ , )?(?:was|were) (?:\w+ )?"
        r"(?:led|paced|carried) (?:\w+ ){0,3}?by {words}(?:# \w+ (?:\w+ )?from )?{player}"),
    Cue("member", "of", "<team>", after=r"(?:'s? )?{role}(?:(?:backcourt |frontcourt )?"
        r"(?:duo |tandem |trio )?of )?(?<!> )(?<!> of ){player}"),
    Cue("member", "of", "<team>", after=r"(?:also )?(?:got|received) (?:[^ ,<]+ ){1,7}?from "
        "{role}{player}"),
    Cue("member", "of", "<team>", "(?:^|^the )", "{record}, led by {role}{player}"),
    Cue("member", "of", "<team>", "^for (?:the )?", ", {player}"),
    Cue("member", "of", "<team>", "{player}of the "),
    Cue("member", "of", "<team>", r"{player}\( ", r"\) "),
    Cue("member", "of", "<team>", r"(?:led|paced|leading|pacing|carried|lead|pace) (?:all |the )?"),
    Cue("member", "of", "<team>",
        r"(?:the way|the charge|scorers?|point man|bright spot|(?:big|strong|solid) (?:night|game)"
        r"|bench|unit|scoring|start(?:ed)?"
        r"|double|figures|# \w+|\)|(?:scored|added|had|with) #|play(?:s|ed|ing)) for (?:the )?"),
    Cue("member", "of", "<team>", "(?:only|lone) (?:other )?", "(?:players?|starters?|to|in) "),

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
        r"(?:[.,]|in place|in the place|for|at (?:point|center|power|small|shoot|guard|forward)\w*"
        r"|and|alongside|the game (?:[.,]|at|and|for)) "),
    Cue("role", "starter", "start", r"(?:got|drew|made|earned|getting|drawing|received) "
        r"(?:the|a|another) (?:spot )?", "(?!of |to )"),
    Cue("role", "starter", "starting lineup", r"(?:was|moved|inserted|stepped) in(?:to)? the "),
    Cue("role", "starter", "starter", "(?:as|was|<player> ,) a "),
    Cue("role", "starter", "starter|starting", "^", "{role}{player}"),
    Cue("role", "bench", "reserve|substitute", "(?:as|was|<player> ,) a ", "(?:[.,]|and|with) "),
    Cue("role", "played", "played|appeared", "{player}", r"(?:\.|in (?:the|this) game) "),
    Cue("role", "absent", "without", r"(?:were|was|played|playing|play|game|^|, |even) ?",
        r"(?:the services of )?{role}{player}(?!'|on the (?:floor|court)|for (?:most|much|the))"),
    Cue("role", "absent", "did not play|did n't play|sat out|was inactive|was sidelined|was out"
        "|missed the game|did not dress|did not suit up", r"{player}(?:\( \w+ \) )?(?:, who )?",
        r"(?:[.,]|with (?:an?|the) |due|because|for rest|on \w+day|in this|this|tonight|and"
        "|the game) ?"),

    Cue("share", "PTS", "#", r"(?:scored?|scoring|had|for|with) ",
        r"of (?:the |his )?(?:<team>|team|teams) (?:'s? )?# points "),

    # Double-doubles.
    Cue("near", "double-double", "near double double"),
    Cue("near", "triple-double", "near triple double"),
    Cue("double", "", "double double|triple double",
        r"(?:near\w*|almost|shy|short|away|miss\w*|flirt\w*|close|threat\w*|approach\w*|toward"
        r"\w*|without|of (?:a|an|another|his)|to a|from|usual|average\w*"
        r"|potential) (?:(?:\S+ ){0,5}|with a (?:# \w+ (?:, )?)+)"),
    Cue("double", "", "double double|triple double",
        after="(?:machine|threat|streak|watch|(?:and (?:a )?double double )?, respectively) "),
    Cue("double", "double-double", "double double"),
    Cue("double", "triple-double", "triple double"),
    Cue("figures", "10", "double figures|double digits",
        r"(?:<player> |he |players? |starters? |<team> |only other \w+ ){reach}"),
    Cue("figures", "10", "<player>", "{figures}, including (?:<player> (?:, |and |, and ))*"),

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
    Cue("led", "TEAM", "lead|pace", r"# points (?:\( [^()]* \) )?to ",
        r"(?:the )?(?:<team>|team) [.,] "),
    Cue("led", "TEAM", "lead", "<player> ", "the way "),
    Cue("led", "TEAM", "most", "scored the ", "points (?:on|for) (?:the|his) (?:team|<team>) "),
    Cue("led", "GAME", "high scorer|leading scorer|top scorer", "the game 's "),
    Cue("led", "TEAM", "high point man|leading scorer|top scorer",
        r"(?:was|as) (?:the |their )?(?:(?:<team>|team) (?:'s? )?)?"),
    Cue("place", "rank", "second|third|fourth", r"(?:was|finished|ranked) ", "on the team "),
    Cue("place", "rank", "second|third|fourth", r"was (?:the |their )?(?:(?:<team>|team) 's? )?",
        "(?:leading|highest) scorer "),
    Cue("behind", "next", "next|behind", r"(?:<player> |<player> \) )(?:was|were|checked in) "
        r"(?:right |just |close |n't far |not far )?", r"(?:him )?(?:with|,|in line) "),
    Cue("only", "other", "only other|lone other", after=r"(?:# )?{of_a_team}"
        r"(?:(?P<unit>starter|reserve|bench player)s? |players? |member of the \S+ )?"
        r"(?:(?:on|for) the \S+ )?{reach}{figures}"),
    Cue("only", "alone", "only|lone", "the ", after=r"{of_a_team}"
        r"(?:(?P<unit>starter|reserve|bench player)s? |players? )?(?<!only ){reach}{figures}"),
)
# fmt: on
