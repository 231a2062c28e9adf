"""What a number measures, by the words around it. Patterns read outlines: see `outline.py`.

The first rule that fits a number wins. A statistic is a column without its `PLAYER-` or `TEAM-`.
"""

from typing import Literal, NamedTuple

Kind = Literal["plain", "whole_game", "record", "sides", "versus"]
"""How a rule's numbers find their owner and their stretch of play.

plain       whomever the sentence is about, in the period that it names
whole_game  the same, but a period named nearby is not theirs: "9 of his 20 points in the third"
record      a team's, and of no one game
sides       one for each team, the higher for the team that the text puts ahead
versus      one for each team, the first for the team that the sentence is about
"""

# A team with fewer points than this has them from a part of the game, or a part of the team.
LOWEST_FINAL_SCORE = 55


class Rule(NamedTuple):
    pattern: str
    """Starts at the number and ends at a word's end."""
    statistics: str = ""
    """One for each `#`, two at most, or `_` to skip one. Empty: these numbers are no claims."""
    before: str = ""
    """What must stand just before the number."""
    kind: Kind = "plain"


# Patterns name these in braces. One that can be empty brings its own trailing space.
PHRASES = {
    "near": r"(?:[^ #,]+ ){0,3}?",
    "clause": r"(?:[^ #,]+ ){0,8}?",
    "earlier": r"(?:[^ #]+ ){0,16}?",
    # Not "over 20 points" or "won by 20 points", but "led by 20 points from Ames".
    "exact": r"(?<! over )(?<!(?<! led)(?<!paced)(?<!headed)(?<!lighted) by )"
    r"(?<!> up )(?<!(?:as|re) down )",
    "high": r"(?:(?:an? )?(?:game|team|season|career|bench) (?:high|best|leading) (?:of )?)?",
    "out_of": r"(?:-|/|of|for|out of|(?:out )?of (?:his|their|its|the)(?: \w+ high)?|on)",
    "rate": r"(?:(?:shooting|shots|attempts|tries|clip|mark|effort|success rate|figure|tally|\)"
    r"|showing|performance|night|of (?:his|their|its) (?:shots|attempts)|as a (?:team|unit)"
    r"|themselves|respectively) ){0,2}",
    "arc": r"(?:(?:from|on|at|of|in) )?(?:(?:the|his|their|its) )?(?:(?:behind|beyond) )?(?:the )?"
    r"(?:three|threes|3pts?|3p|3s|3fg|arc|deep|downtown|distance|outside|long (?:range|distance)"
    r"|perimeter|treys|triples)",
    "line": r"(?:(?:from|on|at|of) )?(?:(?:the|his|their|its) )?"
    r"(?:free throws?|fts?|(?:charity |foul )?(?:stripe|line)|foul shots|freebies)",
    "field": r"(?:(?:from|on|of) )?(?:(?:the|his|their|its) )?"
    r"(?:field|floor|fgs?|shooting|shots?|attempts|overall)",
    "threes": r"(?:made )?(?:three pointers?|threes|3s|treys|triples|three balls"
    r"|three point (?:shots|field goals|makes|baskets)|shots from (?:behind|beyond) the arc)",
    "points": r"(?:points?|pts)",
    "rebounds": r"(?:rebounds?|boards?|rebs?)",
    "assists": r"(?:assists?|dimes|helpers|asts?)",
    "total": r"(?:(?:total|team|big|efficient|combined|costly|solid|productive) )?",
    "tried": r"(?:attempt\w+|took|tak(?:e|ing)|tried|(?:launch|hoist|jack|chuck|heav|fir)\w+"
    r"|(?:got|put\w*) up|let fly|need\w+) {near}",
    "gap": r"(?:advantage|edge|margin|difference|differential|deficit|disadvantage|gap|disparity"
    r"|cushion|swing)",
    "counted": r"(?:(?:offensive |defensive )?(?:rebound|board)|assist|turnover|steal|block|foul"
    r"|point|percent(?:age point)?|free throw|field goal|three pointer|shot|minute)",
    "and_more": r"(?:, # )*(?:, )?and #",
    "to_theirs": r"(?:, )?(?:compared )?to (?:the )?(?:<team> (?:'s? )?)?(?:just |only )?",
    "scored": r"(?:scor(?:ed|ing|es?)|add(?:ed|ing)|(?:chipp|pitch|pour|dropp)(?:ed|ing)(?: in)?"
    r"|contribut(?:ed|ing)|had|put up|tallied|totaled|posted|went for|supplied|provided"
    r"|managed|registered|turned in|furnished|notched"
    r"|<player> collected|(?:finish\w+|led|followed|<player>|scor\w+|point man|chipped in"
    r"|in points|double (?:digits|figures)) (?:[^ #,]+ ){0,4}?(?:, )?with)"
    r"(?: just| only| another)?",
}

# A number after these words is a margin, a bound, a position or a denial, whatever follows it.
NO_CLAIM_AFTER = (
    *("within", "first", "final", "last", "next", "past", "previous", "between", "top"),
    *("at least", "than", "nearly", "almost", "under", "below", "above", "as many as"),
    *("as much as", "not record", "n't record", "without", "back to back", "straight"),
    *("consecutive", "missed", "missing", "sub", "crack"),
    *("as large as", "as big as", "as high as", "as close as", "as few as", "minus", "+"),
)
# After these words, a number is the gap between two others.
GAP_BEFORE = (
    r" (?:(?:{gap}|lead) (?:of|was|to|at|reached|(?:grew|swelled|ballooned|down) to)"
    r"|(?:out ?(?:scor|rebound|assist|sh[oe])\w+|w[io]n\w*|los[et]\w*|beat\w*|edg\w+|trail\w+"
    r"|ahead|up|down) (?:[^ #,]+ ){0,5}?by|(?:<team>|they) (?:\w+ )?led by|(?:a|were|was) plus)"
    r"(?: just| only| an? \w+)? $"
)

# fmt: off
RULES = (
    # Numbers that look like statistics and are not.
    Rule(r"# (?:\w+ )?(?:plus|or more|or fewer|or less|or better)"),
    Rule(r"# (?:{points}|{rebounds}|{assists}) (?:shy|short|away|(?:more|fewer|less) than)"),
    Rule(r"# {counted}s? (?:more|fewer|less|better|worse|higher|lower|apart|(?:clear|ahead) of)"),
    Rule(r"# {counted}s? (?:behind|back|off the lead)", before=r"finish\w+|was|were|stood|sat"),
    Rule(r"# (?:{counted}|percent (?:shooting|field goal|free throw)) (?:\w+ing )?(?:{gap}|lead)"),
    Rule(r"# point (?:game|contest|affair)", before=r"(?:it|this|was|into|remained) an?"),
    Rule(r"# point (?:(?!to |in |and )[^ #,]+ ){0,2}(?:lead|deficit|win|victory|loss|defeat"
         r"|margin|advantage|edge|cushion|hole|run|gap|swing|favorite|underdog|blowout"
         r"|difference|differential|comeback)s?"),
    Rule(r"# (?:point (?:guards?|play|mark|plateau|threshold|milestone|games|outings? in)"
         r"|minute (?:\w+ )?(?:mark|limit|restriction|span|stretch|burst|spurt|run|drought"
         r"|spell))"),
    Rule(r"# minutes? (?:left|remaining|to go(?! along)|to play|into|later|of (?:the|regulation))"),
    Rule(r"# points? (?:in the paint|off (?!the bench|the pine|(?:of )?#)\S+)"),
    Rule(r"# - # (?:run|spurt)"),

    # The commonest counts. They come early for speed.
    Rule(r"# points {to_theirs}#(?= [,.]| points)", "PTS PTS", kind="versus"),
    Rule(r"{exact}# {total}{points}", "PTS"),
    Rule(r"# {total}{rebounds} {to_theirs}#(?! \w+s )", "REB REB", kind="versus"),
    Rule(r"# {total}{assists} {to_theirs}#(?! \w+s )", "AST AST", kind="versus"),
    Rule(r"# {rebounds} (?:on|at|off) the offensive (?:end|glass|boards|side)", "OREB"),
    Rule(r"# {rebounds} (?:on|at|off) the defensive (?:end|glass|boards|side)", "DREB"),
    Rule(r"{exact}# {total}{rebounds}", "REB"),
    Rule(r"{exact}# {total}{assists}", "AST"),
    Rule(r"# {total}(?:steals?|stls?|swipes|thefts)", "STL"),
    Rule(r"# {total}(?:blocks?|blocked shots?|blks?|rejections?|swats?)", "BLK"),
    Rule(r"# {total}(?:minutes?|mins?)", "MIN"),

    # "Hawks 99, Magic 90"
    Rule(r"#(?= , <team> # (?:[.:;(]|--|$))", "PTS", r"(?<=^ )(?:final (?:score )?: )?<team>"),
    Rule(r"#(?= (?:[.:;(]|--|$))(?<=# , <team> #)", "PTS",
         r"(?<=^ )(?:final (?:score )?: )?<team> # , <team>"),

    # A team's record.
    Rule(r"# - #(?= [,)]| overall)", "WINS LOSSES", r"<(?:team|other)> (?:'s? )?\(", "record"),
    Rule(r"# - #(?! (?:at home|on the road|in|against|over|since|when|on their|under"
         r"|with(?! (?:the|a|this) (?:\w+ )?(?:win|victory|loss|defeat) )) )",
         "WINS LOSSES",
         r"(?:improv\w+|mov\w+|f[ae]ll\w*|drop\w*|slip\w*|their record) to|(?:are|is) now|sits? at",
         "record"),

    # Shots made and tried.
    Rule(r"# of (?:his|their|its|the team 's) {high}# {points}", "_ PTS", kind="whole_game"),
    Rule(r"# of the \w+ 's # {points}"),
    Rule(r"#(?= on # (?:shots|attempts) )", "PTS", r"{scored}|record(?:ed|ing)"),
    Rule(r"# {out_of} # {rate}{arc}", "FG3M FG3A"),
    Rule(r"# {out_of} # {rate}{line}", "FTM FTA"),
    Rule(r"# {out_of} # {rate}{field}", "FGM FGA"),
    Rule(r"# (?:of|for) #(?! games)", "FG3M FG3A", r"(?:three point|long range|the arc) {clause}"),
    Rule(r"# (?:of|for) #(?! games)", "FTM FTA", r"(?:free throws?|stripe|the line) {clause}"),
    Rule(r"# (?:of|for) #(?! games)", "FGM FGA", r"(?:shot|shooting|went|going|on) {near}"),
    Rule(r"# (?:of|for) # (?:performance|night|outing|effort)", "FGM FGA"),
    Rule(r"# [-/] #", "FGM FGA", r"(?:shot|shooting)(?: just| only)?|points (?:on|\()"),
    Rule(r"# / #", "FGM FGA", r"(?:went|going|made|hit|was)(?: just| only)?"),
    Rule(r"# (?:of|for) #(?= (?:[,.)]|and|with|for|in # minutes) )", "FGM FGA",
         r"(?:{points}|minutes|{rebounds}|{assists}) [,(]|(?:was|finished|made|hit)(?: just)?"),
    Rule(r"# (?:of|for|/) #(?= and #)"),

    # Percentages.
    Rule(r"# (?:percent )?and # percent {near}from the (?:field|floor) and {arc}",
         "FG_PCT FG3_PCT"),
    Rule(r"# percent {to_theirs}# percent {rate}{arc}", "FG3_PCT FG3_PCT", kind="versus"),
    Rule(r"# percent {to_theirs}# percent {rate}{line}", "FT_PCT FT_PCT", kind="versus"),
    Rule(r"# percent (?:{rate}{field} )?{to_theirs}# percent", "FG_PCT FG_PCT", kind="versus"),
    Rule(r"# percent", before=r"over"),
    Rule(r"# percent {rate}{arc}", "FG3_PCT"),
    Rule(r"# percent {rate}{line}", "FT_PCT"),
    Rule(r"# percent {rate}{field}", "FG_PCT"),
    Rule(r"# percent (?:and # percent )?(?:\w+ ){0,2}, respectively"),
    Rule(r"# percent", "FG3_PCT", r"(?:three point|long range|from deep|the arc) {earlier}"),
    Rule(r"# percent", "FT_PCT", r"(?:free throws?|charity stripe) {earlier}"),
    Rule(r"# percent", "FG_PCT", r"(?:shoo?t\w*|field|floor|limit\w+|h[eo]ld\w*) {earlier}"),

    # One number for each team. `pairs.py` tells what they count.
    Rule(r"# - #", "PTS PTS", kind="sides"),
    Rule(r"# to #", "PTS PTS", r"(?:(?:score|margin|count) of|<team>|\)|them|won|lost"
         r"|(?:for|in|on) (?:points|turnovers|steals|blocks))(?: ,)?"
         r"|(?:\w*rebound\w*|boards|glass|\w*assist\w*) {earlier}", "sides"),

    # Other counts.
    Rule(r"# offensive {rebounds}", "OREB"),
    Rule(r"# defensive {rebounds}", "DREB"),
    Rule(r"# shots?", "BLK", r"(?:block|swatt|reject)(?:ed|ing) {high}"),
    Rule(r"# (?:<team> (?:'s? )?|forced )?{total}(?:turnovers?|giveaways)", "TO"),
    Rule(r"# times", "TO", r"(?:ball|it) (?:over|away) {clause}"),
    Rule(r"# (?:personal )?fouls", "PF"),
    Rule(r"# {threes}", "FG3A", r"{tried}|shot(?: just| only)?"),
    Rule(r"# (?:three point (?:field goal |shot )?(?:attempts|tries)|{threes} attempted"
         r"|(?:attempts|tries) (?=from ){arc})", "FG3A"),
    Rule(r"# shots (?=from ){arc}", "FG3A", r"{tried}"),
    Rule(r"# {threes}", "FG3M"),
    Rule(r"# (?:free throw (?:attempts|tries)|free throws attempted|trips to the"
         r"|(?:attempts|tries) (?=from |at ){line})", "FTA"),
    Rule(r"# times", "FTA", r"to the (?:free throw |foul |charity )?(?:line|stripe) {near}"),
    Rule(r"# free throws", "FTA", r"{tried}|(?:shot|shooting|awarded|earned) {near}"),
    Rule(r"# (?:made |of his )?free throws", "FTM"),
    Rule(r"# (?:(?:shot|field goals?) (?:attempts|tries)|field goals attempted)", "FGA"),
    Rule(r"# {total}shots", "FGA", r"{tried}|on {near}"),
    Rule(r"# {total}field goals", "FGA", r"{tried}"),
    Rule(r"# (?:made )?field goals", "FGM"),

    # A list shares its last noun: "12 and 10 rebounds".
    Rule(r"#(?= {and_more} {rebounds} )", "REB"),
    Rule(r"#(?= {and_more} {assists} )", "AST"),
    Rule(r"#(?= {and_more} minutes )", "MIN"),
    Rule(r"#(?= {and_more} {points} )", "PTS"),

    # A bare number is points, unless the sentence has turned to another statistic.
    Rule(r"#", before=r"(?:rebound\w*|boards|assists|steals|blocks|minutes) (?:[^ #,]+ ){0,6}"
         r"(?:, )?(?:\w+ing )?(?:with|<player> \()(?: # and)?"),
    Rule(r"#(?= \))", "PTS", r"<player> \("),
    Rule(r"#(?= (?:[,.(]|and|in|on|off|for|to|while|with|as|behind|apiece|each"
         r"|of his own(?! , \w+ing with)|respectively|himself) )",
         "PTS", r"{scored} {high}(?:# (?:, )?(?:and )?)*"),
)
# fmt: on
