# Who made the data, and on what terms, by the start of a file's name. No shipped weights are fitted
# on a source that isn't `commercial`: one whose terms rule that out, are unclear, or are the GPL.
sources:
  bible/:
    credit: The parallel Bible corpus of Christodoulopoulos and Steedman
    licence: CC0
    commercial: true
  udpipe/:
    credit: UDPipe models by Straka and Straková
    licence: CC BY-NC-SA 4.0
    commercial: false
  muse/:
    credit: The MUSE dictionaries of Conneau et al.
    licence: CC BY-NC 4.0
    commercial: false
  alignments/enfr:
    credit: The Hansards' gold links, of the NAACL 2003 shared task
    licence: Unstated
    commercial: false
  alignments/jaen:
    credit: KFTT's gold links, by Neubig
    licence: CC BY-SA 3.0
    commercial: true
  helfi/:
    credit: HELFI, by the Finnish Analytical Bible Concordance Project of Aika[media] Oy
    licence: CC BY 4.0
    commercial: true
  xl-wa/:
    credit: XL-WA, by Martelli et al.
    licence: CC BY-NC-SA 4.0
    commercial: false
  ntrex/:
    credit: NTREX-128, by Federmann et al.
    licence: CC BY-SA 4.0
    commercial: true
  documents/textberg/:
    credit: Articles of the Text+Berg corpus, aligned by Sennrich and Volk
    licence: GPL-2.0
    commercial: false
  wikdict/:
    credit: WikDict, by Karl Bartel, from Wiktionary's contributors through DBnary and FreeDict
    licence: CC BY-SA 3.0
    commercial: true
  assamese/:
    credit: The Assamese Bible of Free Bibles India. Original work available at http://www.freebiblesindia.in
    licence: CC BY-SA 4.0
    commercial: true
  tico19/:
    credit: The TICO-19 translations and glossaries
    licence: CC0
    commercial: true
  sap/:
    credit: SAP's software documentation data set
    licence: CC BY-NC 4.0
    commercial: false
  software/git:
    credit: Git's messages, by its translators
    licence: GPL-2.0
    commercial: false
  software/python:
    credit: Python's manual, by its authors and its French translators
    licence: PSF and CC0
    commercial: true
  tatoeba/:
    credit: Tatoeba's contributors, through OPUS
    licence: CC BY 2.0 FR
    commercial: true
  kftt/:
    credit: The Kyoto Free Translation Task, translated by NICT
    licence: CC BY-SA 3.0
    commercial: true
  kytea/:
    credit: KyTea's model, by Neubig et al.
    licence: See KyTea's site
    commercial: false
  jesc/:
    credit: JESC, by Pryzant et al.
    licence: Its own terms
    commercial: false
  aspec/:
    credit: ASPEC, by JST and NICT
    licence: Its own terms
    commercial: false
