"""The closed classes of words that tell where tokens and sentences end."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A name or an example follows, so their full stop ends no sentence.
TITLES = _words(
    "mr mrs ms mx messrs mme mlle dr drs prof mt gen gov sen sens rep reps rev sgt lt col capt "
    "maj brig adm cpl cmdr pvt hon supt pres v vs cf viz e.g i.e approx"
)
# Their full stop is theirs, and may end the sentence too. None is also a common word.
ABBREVIATIONS = {
    "en": (TITLES - {"v"})
    | _words(
        "st jr sr ft inc corp co ltd bros dept univ assn ave blvd rd esq jan feb aug sept oct nov "
        "dec etc al fig figs eq ref vol pp ca calif fla ph.d spp ibid"
    ),
    "fr": _words("mm mme dr pr st etc cf vol pp av apr env"),
    "is": _words("hr sr dr bls kl kr nr sbr skv frv o.fl o.s.frv"),
}
# Abbreviations only before a number: "No. 12", but "They voted no."
BEFORE_NUMBERS = _words(
    "no nos nr p pg pp n c ch chap chr art sec sect para pt fig figs tab eq eqs eqn ref refs vol "
    "vols ver v op ext tel ph apt ste rm est ed ex exp suppl app mar apr jun jul sep max min"
)
# Abbreviations, unless a word that usually starts a sentence comes next.
SHORT_FORMS = _words(
    "ala ariz colo conn ga ind kan ky md mich minn mo mont neb nev okla tenn tex va vt wis wyo "
    "mon tue tues thu thur thurs fri apr jun jul sep ed eds sp ssp subsp var fr fl govt intl "
    "natl mfg asst assoc atty cir ct hwy ln sq oz lb lbs tbsp tsp qt misc incl esp eg ie"
)
MONTHS_AND_DAYS = _words(
    "january february march april may june july august september october november december "
    "monday tuesday wednesday thursday friday saturday sunday"
)

# No sentence or item of a list ends with one of these.
UNFINISHED = _words(
    "a an the The and or but nor of to for with by from at as into than that whose its their "
    "our your my is are was were has have had between among during including "
    "le la les un une des du de et ou que qui dans pour par avec "
    "der die das ein eine und oder von mit el los las y del il di che og að í á sem"
)
# With a capital, these start a sentence far more often than they go on with a name.
STARTERS = _words(
    "a an the this that these those there here i you he she it we they my your his her its our "
    "their who what when where which why how and but or so yet if as although though because "
    "since while unless until once after before in on at by for from to of with without during "
    "despite among between under about is are was were am do does did has have had can could "
    "would should must shall don doesn didn isn aren wasn let please thanks thank yes no not oh "
    "well now then thus also however therefore moreover furthermore meanwhile instead still "
    "finally indeed perhaps maybe sometimes today yesterday tomorrow later next first one two "
    "all some any each every both many most much more few several such other others another "
    "nobody nothing none everyone everybody everything someone something anyone neither only "
    "even just never people according see"
)
# Things that are told apart by a letter, which is then no initial: "vitamin D."
LETTERED = _words(
    "vitamin hepatitis plan option type group class grade category level phase stage part section "
    "chapter appendix annex exhibit schedule figure table panel item point step model series "
    "version variant form size row column line lane route track platform gate pier terminal "
    "concourse exit entrance door room hall wing block building tower floor deck lot zone area "
    "sector corridor ward unit team company side letter factor vector cluster layer buffer "
    "protein complex site drive key war generation tier folder container server avenue"
)
# A name may well follow these, as it may a past tense or a word for a person.
BEFORE_NAMES = UNFINISHED | _words(
    "in on about against under over after before like unlike via per through without when while "
    "where if because since whom said says told tells met meet meets see saw ask asks call calls "
    "thank thanks contact email read cite cites wrote writes gave sent took left made got knew "
    "know taught brought heard found thinks think dear late young old chief head judge coach "
    "friend colleague wife husband son niece nephew uncle aunt poet critic architect executive "
    "secretary attorney counsel general captain veteran guest host witness nurse both also "
    "boss neighbour"
)
SPEECH_VERBS = _words(
    "said says asked asks cried shouted yelled called replied answered whispered exclaimed "
    "demanded muttered murmured screamed added wondered say ask yells shouts cries replies"
)

# Contractions typed without their apostrophe, but not those that spell a word: "its", "well".
BARE_CLITICS = {
    "nt": _words("do does did is are was were has have had ca could wo would should must need ai"),
    "m": _words("i"),
    "ve": _words("i you we they could would should"),
    "re": _words("you they"),
    "ll": _words("you they it"),
    "s": _words("he she that what there who"),
}
