"""The words that a sentence may use only with a reason, and those that no table can back.

They are matched against a sentence in lower case, with references in place of names.
"""

import re

from flap.summaries.plans.facts import LEADS, PERIODS, RANKS


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w<])(?:{words})(?![\w>])")


# Said of a player, this needs a big game. Said of the teams, it needs the winner's edge.
PRAISE = _any(
    r"great|huge|big|strong\w*|impress\w+|excellent|stellar|fantastic|spectacular|outstanding"
    r"|tremendous|brilliant\w*|phenomenal|amazing|incredible|terrific|dominant|dominat\w+|monster"
    r"|monstrous|massive|explod\w+|erupt\w+|went off|starred|shin\w+|shone|unstoppable|carried"
    r"|player of the game|whopping|superb|sensational|special|sharp|on fire|lights|(?:red - )?hot"
)
COMPARISON = _any(
    r"superior|better|key|difference|factor|advantage\w*|edge|control\w*|held|hold\w*|limit\w+"
    r"|just|only|mere\w*|meager|measly|paltry|defense|more|fewer|less|forc\w+|thanks|battle"
    r"|differential|critical|crucial|help\w*|kill\w+|downfall|struggl\w+|poor\w*|decisive|well"
)
BLAME = _any(r"struggl\w+|poor\w*|rough|tough|dismal|woeful|inefficient|just|only|cold|mere\w*")

# The checker doesn't read these facts, or not everywhere.
TELLS = {
    "overtime": _any(r"overtime|ot|extra (?:period|session|frame)"),
    "comeback": _any(
        r"come ?backs?|(?:came|come|coming|storm\w+|battl\w+|fought|roar\w+|claw\w+) back"
        r"|rall(?:y|ied|ying)|overc[ao]me|overcoming|eras(?:e|ed|ing)|from - behind"
    ),
    "close game": _any(
        r"narrow\w*|edged|held off|outlasted|escaped|squeak\w+|slip\w+ (?:past|by)|survived"
        r"|nail - biter|thrill\w+|close (?:game|one|contest|win)|to the wire"
    ),
    "easy win": _any(
        r"blew out|blow ?out|rout\w*|crush\w+|demolish\w+|destroy\w+|eas(?:y|ily)|cruis\w+"
        r"|lopsided|handily|throttled|thump\w+|dismantl\w+|trounced|pummeled|rolled|convincing\w*"
    ),
}

_PERIODS = {*PERIODS.values(), *LEADS.values()} - {"margin of victory"}
_FIGURES = {"players in double figures", "starters in double figures"}
# Each of these needs one of the labels among the sentence's facts.
NEEDS = {
    _any(r"bench|reserves?|second unit"): {"bench", "led bench", "bench points"},
    _any(r"starters?|starting|started"): {"starter", "led starters", "starters in double figures"},
    _any(r"led|leads?|leading|leaders?|pac(?:e|ed|ing)|high|best|top|spearheaded"): {
        *RANKS.values(),
        *_PERIODS,
    },
    _any(r"double - double"): {"double-double"},
    _any(r"triple - double"): {"triple-double"},
    _any(r"double (?:- )?(?:figures?|digits?)"): _FIGURES,
    _any(r"half|halftime|halves|break|intermission"): {
        "at halftime",
        "in second half",
        "lead at halftime",
    },
    _any(r"quarters?|periods?|frame|early|trail\w+|deficit"): {*_PERIODS, "comeback", "overtime"},
    _any(r"first|opening|start|one quarter"): {
        label for label in _PERIODS if re.search("first|halftime", label)
    },
    _any(r"second(?! unit)"): {"in second quarter", "in second half", "second on team"},
    _any(r"third"): {"in third quarter", "after three quarters", "lead after three quarters"},
    _any(r"fourth|final(?! score)"): {
        "in fourth quarter",
        "after three quarters",
        "lead after three quarters",
    },
    _any(r"home|host\w*"): {"home"},
    _any(r"road|visit\w*"): {"road"},
}

# Numbers and capitals that state nothing by themselves.
HARMLESS = re.compile(
    r"\b(?:FG|FT|3Pt|3PT|3pt|OT)\b"
    r"|\b(?:[Tt]hree|3) ?(?:- ?)?(?:pointers?|point(?! effort)|balls?)\b"
    r"|\b(?:from|on) three\b|\bthree quarters\b|\b(?:after|through) one quarter\b"
)
# A sentence stands without these.
ASIDE = re.compile(
    r"\b(?:an?|his) (?:new )?(?:season|career) - (?:high|best)(?: - tying)? (?:of )?(?=\d)"
    r"|(?<=day) (?:evening|afternoon)| really\b| (?:, )?(?:though|however)(?= [,.])"
)
NEW_CLAUSE = re.compile(
    r"(?:which|while|as|but|(?:al)?though|despite|after|including|good|giving|marking|and he)\b"
)
# Before a pronoun, these open a clause that is a sentence too.
CLAUSE_OPENERS = ("as", "where", "but", ",")
LEANS_ON_THE_LAST = re.compile(
    r"(?:that|this|these|those|however|but|and|still|instead|even|so|yet|helping|in fact"
    r"|<day>|strangely|as for|they|their)(?= )"
)
HE, THEY = _any(r"he|his|him"), _any(r"they|their|them|the team")

UNBACKED = _any(
    # Other games
    r"seasons?|years?|careers?|weeks?|months?|games|contests|nights|outings|streak\w*|straight"
    r"|consecutive|row|averag\w+|per|last|next|previous\w*|recent\w*|past|lately|since|now|again"
    r"|another|continu\w+|return\w*|still|yet|usual\w*|typical\w*|will|'ll|has|have|'ve|been|is"
    r"|are|playoffs?|standings|conference|division|league|debut|former|new\w*|trad\w+|series"
    r"|rookie|veteran|young\w*|superstar|stars?|surpris\w+|bounc\w+|rare|normal\w*|once|today"
    r"|upset|snap\w*|undefeated|winless|remain\w*|finally|record (?:to|of)|ever|always|expect\w+"
    r"|tonight|matchup|meeting|into (?:this|the game)|enter\w+ (?:the game|<day>)|needed|trip"
    # Who is hurt, and where he plays
    r"|injur\w+|absen\w+|sidelined|rest\w*|missed|missing|without|place|fill\w*|ejected|exit\w*"
    r"|lineup|role|crowd|fans|guards?|forwards?|center|backcourt|frontcourt|man|wing|nod"
    r"|(?<!great )(?<!strong )(?<!hot )start|short ?(?:- )?handed"
    r"|fouling|fail\w+|aforementioned"
    # Moments and sums that no cell holds
    r"|late|clutch|buzzer|game - winn\w+|stretch|run|paint|fouled|foul|seconds|regulation|tie[sd]?"
    r"|both|each|apiece|piece|combin\w+|duo|trio|pair(?! of)|dozen|latter|other(?! hand| side)|lone"
    r"|all(?! five)|tying|shy|short|perfect|highs|low|worst|most|match\w*|nearly|almost|near|no"
    r"|not|n't|never|none|lowest|highest|least|over \d+ percent|under|above|below|twice|entire\w*"
    r"|throughout|rest|same|similar\w*|behind(?! the (?:arc|three))|follow\w*|also led|ahead of"
    r"|double (?:- )?overtime|triple (?:- )?overtime|ends|fast\w*|transition|down low|inside"
    # Opinions that no fact stands for
    r"|quiet\w*|disappoint\w+|efficient\w*|efficiency|notabl\w+|locked|despite|solid\w*|nice\w*"
    r"|good|decent|respectable|modest|productive|spark\w*|boost|bright|stepp\w+|well - rounded"
    r"|versatil\w+|balanced|stuff\w+|energy|valuable|quality|fine|very|simply|enough|too"
    r"|(?<!to )lead(?= the)|wire - to|played well|shot well|maintain\w*|attribut\w+|much|can"
    r"|but|though|although|however|could|would|should"
)
