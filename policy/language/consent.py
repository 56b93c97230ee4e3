"""The check that a yes has nothing attached.

The tagger says whether a message agrees. This is a second lock, built the other way round: a word
that is not known to be harmless withholds consent, and the bot asks again.
"""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from policy.language.words import BLANK, listed, phrase

YES = phrase(
    "y+e+s+|y+e+a+h*|y+e+p+|y+u+p+|ya+h?|ye+h?|y|yse|yas+|yess?ir|aye|si|o+k+a*y*|okie|okey|k+|sure"
    "|alrighty?|right|correct|confirm(?:ed|ing)?|agreed?|accept(?:ed|able)?|approved?|absolutely"
    "|definitely|certainly|exactly|indeed|affirmative|totally|course|fine|good|great|perfect(?:ly)?"
    "|excellent|awesome|cool|lovely|wonderful|fantastic|terrific|brilliant|nice|sweet|super|amazing|ideal"
    "|deal|sold|done|works?|suits?|suitable|ahead|proceed|continue|book|buy|purchase|reserve|order|do|go"
    "|take|get|got|thats (?:the )?it|im down|bingo|true|spot on|lgtm|all set|means|bet|huh|mhm|roger|lock"
    "|make it so|what i (?:want|wanted|need|needed|said|asked)|im in|send it|finali[sz]e|submit|complete"
    "|green light|100 %|i would|i want (?:it|that|them)|please|[👍👌✅✔☑🙌💯🆗]"
)
_HARMLESS = frozenset(
    listed(
        "i id im ill ive we wed well were me my us our you youve youre your it its itll that thats thatll "
        "thatd this these those them they theyre the a an all everything is are am be been was will would "
        "can should s looks look looking sounds sound seems seem to for at on in of with and so then now "
        "just very really much quite pretty most too also thanks thank thx ty cheers lot appreciate "
        "appreciated lets let want wanted wanna need needed like love ready happy glad excited have has "
        "what said asked by as thing stuff job tickets seats seat people booking reservation details "
        "information info summary time showtime show showing screening date day movie film theater theatre "
        "cinema name total price plan place make see watch away pick select choose grab run try there here "
        "sir maam mate man dude buddy friend oh ah uh yay woohoo hell heck dokie dokey doke checks out both "
        "fits schedule exact same gladly kindly forward help helpful bye goodbye hi hello again already "
        "roll rock does"
    )
)
_MARKS = re.compile(rf"[{BLANK}.,!;:'\"()*+\-😀😃😄😁😊🙂☺😍🥰🤩😎🥳🎉🍿🎬🎟🎥🙏❤♥✨🔥👏]")
_IDIOMS = phrase("why not|no (?:problem|worries|changes?)|cant wait|nothing to change")
# Harmless words that together are a question, a delay, sarcasm or a polite no.
_DOUBTS = phrase(
    r"(?<!that )(?<!this )(?:is|are|was|can|will|would|should|does) (?:it|that|this|you|i|we|they|there)"
    r"|(?:^|[,.!] |(?:yes|yeah|ok|okay|and|so) )(?:is|are|was|will|would|have|does) (?:the|my|all|you|§)"
    r"|do (?:you|i|we|they)|what (?!i |we )\w+|what$|^huh|[,.!] huh|^well"
    r"|\. \. \.|: (?:- )?\(|^ya?e?a?h? (?:, )?(?:sure (?:, )?)?right(?: [.!])*$"
    r"|let (?:me|us) (?:see|look|just)|(?:ill|well|lets) see(?: [.!])*$|(?:ill|i will) (?:be|have to|look)"
    r"|(?:im|were|i am|we are) (?:good|fine|ok|okay|done|alright|all good|out)|too much"
    r"|so (?:thats|its|it is|that is|§)"
    r"|thats a lot|should be|just looking|need (?:to|a|time|help)(?! book| buy)|try again"
    r"|(?:book|buy|do|get) (?:it|them|tickets) (?:there|at the|on my|on the)|good (?:try|thing)|nice try"
    r"|(?:want|need|like|show|see|get)(?: me)? (?:the |a )?(?:details|information|info|summary|total|price)"
)
_PLAIN_YES = phrase("yes|yep|yup|confirm|book|buy|go ahead|correct")
_SLIP_TARGETS = listed("please thanks confirm correct perfect sounds great absolutely definitely alright")


def unconditional(words: str) -> bool:
    """Takes `Words` text in which the message's wishes are hidden."""
    words = " ".join(map(_mended, _IDIOMS.sub(",", words).split()))
    words = re.sub(r"(?<=that )1\b|(?<=the )1\b|(?<=this )1\b|(?<=§ )1\b", "it", words)
    if not YES.search(words) or _DOUBTS.search(words):
        return False
    if re.search(r"\b(?:good)?bye\b", words) and not _PLAIN_YES.search(words):
        return False
    rest = YES.sub(" ", words).split()
    return all(word in _HARMLESS or _MARKS.fullmatch(word) for word in rest)


def _mended(word: str) -> str:
    if len(word) < 5 or word in _HARMLESS:
        return word
    near = process.extractOne(word, _SLIP_TARGETS, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near else word
