"""Who made the data that the default config names, and on what terms, by its folder."""

from pathlib import Path

_SOURCES = {
    "bible": ("The parallel Bible corpus of Christodoulopoulos and Steedman", "CC0"),
    "udpipe": ("UDPipe models by Straka and Straková", "CC BY-NC-SA 4.0"),
    "muse": ("The MUSE dictionaries of Conneau et al.", "CC BY-NC 4.0"),
    "alignments": ("Gold links of the Hansards and of KFTT", "Unstated; CC BY-SA 3.0"),
    "tatoeba": ("Tatoeba's contributors, through OPUS", "CC BY 2.0 FR"),
    "kftt": ("The Kyoto Free Translation Task, translated by NICT", "CC BY-SA 3.0"),
    "kytea": ("KyTea's model, by Neubig et al.", "See KyTea's site"),
    "jesc": ("JESC, by Pryzant et al.", "Its own terms"),
    "aspec": ("ASPEC, by JST and NICT", "Its own terms"),
}


def source_of(path: str) -> tuple[str, str]:
    folders = [name for name in Path(path).parts[-3:-1] if name in _SOURCES]
    return _SOURCES[folders[-1]] if folders else ("", "")
