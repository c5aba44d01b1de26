# Where to get a file that the data folder lacks; URLs are tried in turn. A file that is there is
# used as it is. `checksum` is sha256:HEX, or git:HEX for a git blob id. `note` is shown if the
# download fails. A file without `urls` takes those of its folder, with its own name added, unless
# its entry is null.
downloads:
  muse/:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/]
  bible/:
    urls: [https://raw.githubusercontent.com/christos-c/bible-corpus/44e5fca1bfb369a5da2ee23ebc6f421c88489c5c/bibles/]
  bible/German.xml: {checksum: "git:7ef1f076e91f4f17a0502c4b10fd2aaf64c62487"}
  bible/Swahili-NT.xml: {checksum: "git:7ba3ce523714a1ddad4153bc2783633eb1dece73"}
  bible/English.xml: {checksum: "git:54b5013652fe7f11190bfe8aa2526230b68b2169"}
  bible/Spanish.xml: {checksum: "git:aae9bbd5f21c46c013ea35dcde44863917abdd53"}
  bible/French.xml: {checksum: "git:33c6166f23742af94d837bbe2092d9d790b91c80"}
  bible/Italian.xml: {checksum: "git:29dc14e412c6cafb9d3244f41e189838e07ed0b9"}
  bible/Japanese.xml: {checksum: "git:26c7478601b7ee18934a799048a752a95ca44710"}
  udpipe/en.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/english-ewt-ud-2.4-190531.udpipe]
    checksum: git:c7d6c65a3ad374de2a05b6692aa3fc2925227513
  udpipe/es.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/spanish-gsd-ud-2.4-190531.udpipe]
    checksum: git:3bce4b0e5f85e894d91cbc92b5c4a584b80615d8
  udpipe/fr.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/french-gsd-ud-2.4-190531.udpipe]
    checksum: git:403807eeddb28c328c1c5be390e0b9cacc88e1b4
  udpipe/it.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/italian-isdt-ud-2.4-190531.udpipe]
    checksum: git:f356977f0906c73bbb0805e54ae61f832b7ee9e7
  udpipe/ja.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/japanese-gsd-ud-2.4-190531.udpipe]
    checksum: git:8c58d69f32205f54712a5e23a2068649930a4be3
  ntrex/:
    urls: [https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/]
  ntrex/newstest2019-ref.bul.txt: {checksum: "git:f2796080c88899e038926f7752856055417f82ab"}
  ntrex/newstest2019-ref.deu.txt: {checksum: "git:a6ed2993c7bbec223e748d4d5ca5de0fd5cc4ef7"}
  ntrex/newstest2019-ref.fin.txt: {checksum: "git:7a490318bb28bd2eebcdf2f6b849cf127b7e8c44"}
  ntrex/newstest2019-ref.fra.txt: {checksum: "git:74d0fa25e19f64580ef1d75d6188bdcd354c5b37"}
  ntrex/newstest2019-ref.ita.txt: {checksum: "git:e702127c8234330e36e82f003e3217d9d4440974"}
  ntrex/newstest2019-ref.jpn.txt: {checksum: "git:efa337eccfd6ccc4a923cdc225f70b4be13a3b9c"}
  ntrex/newstest2019-ref.spa.txt: {checksum: "git:5bf0e27346479a2a02e5dafe221e6db2be821fb2"}
  ntrex/newstest2019-ref.tur.txt: {checksum: "git:0d931a6bbd5d05d62474c84a0575d90c00045842"}
  ntrex/newstest2019-ref.zho-CN.txt: {checksum: "git:20b794983bd59c10adb16714f9a7d880e8a8fba1"}
  ntrex/newstest2019-src.eng.txt: {checksum: "git:ebc28ab1a5b3561d7e6fee2173441a7d2bfa1edd"}
  documents/textberg/:
    urls: [https://raw.githubusercontent.com/thompsonb/vecalign/f37262758955133d0c9ef1fdff45eba25842a62c/bleualign_data/]
  documents/textberg/test0.de: {checksum: "git:4728de9526ab7764b8f4c6dd68e97871139a729c"}
  documents/textberg/test0.fr: {checksum: "git:ec2d8755e61a79be8f34b0d784de073847c776bb"}
  documents/textberg/test0.defr: {checksum: "git:00a704f340c617e022530b5a75ac0a837926b9be"}
  documents/textberg/test1.de: {checksum: "git:ad589c07383b47f05ffa0f158ff28fa352536544"}
  documents/textberg/test1.fr: {checksum: "git:e063a5e8a3be58d5452ec01701a13462771658b3"}
  documents/textberg/test1.defr: {checksum: "git:20af605ce45e32901e2d0474d510dae8638fee8b"}
  documents/textberg/test2.de: {checksum: "git:4bfa65ca3e98e18af1adc5fa046081bc57f501e5"}
  documents/textberg/test2.fr: {checksum: "git:5e4a635d14ac8670366945e6680caf8f4574f03c"}
  documents/textberg/test2.defr: {checksum: "git:97acd4e6bdbf6cd14c6fcfa05985cb8a07d4b77e"}
  documents/textberg/test3.de: {checksum: "git:8c8605c0dad5bcdbe698c33ddb93f2f39864b0a1"}
  documents/textberg/test3.fr: {checksum: "git:0b7335fd6faf173c9bb1d471e3d942ad350ef32f"}
  documents/textberg/test3.defr: {checksum: "git:53f51cd192291b11e467dcf1870003b3a3e827c8"}
  documents/textberg/test4.de: {checksum: "git:40ef12e2364a6239a40b4d967e5376e2a0adadff"}
  documents/textberg/test4.fr: {checksum: "git:845433a281307bfe266f5bde1b1202bdf40d4e3c"}
  documents/textberg/test4.defr: {checksum: "git:86d65cabc31dabaf5dbd5ceef7ec786c53d7b863"}
  documents/textberg/test5.de: {checksum: "git:553b1e1d268b97a0e1b58a11f75a51e9e9550777"}
  documents/textberg/test5.fr: {checksum: "git:295193b00de51f7ab2e6557c4e95788129a4e93e"}
  documents/textberg/test5.defr: {checksum: "git:01a5093f32db05beea28558a2493b044e9c0681c"}
  documents/textberg/test6.de: {checksum: "git:b0c69af399306d53095966f5fe079770afcbb9d2"}
  documents/textberg/test6.fr: {checksum: "git:8c7ad3b954208cb57ae5a3fbaf11d40f8de0df20"}
  documents/textberg/test6.defr: {checksum: "git:61a122aea27fc88aac949ac9c02ecb207551e5fc"}
  wikdict/:
    urls: [https://ftp.debian.org/debian/pool/main/f/freedict-wikdict/]
  wikdict/dict-freedict-deu-fra_2022.12.07-2_all.deb:
    checksum: sha256:daea8e0b231a5c8c2aed6e59939943fb620fedb03b0e70f1f2874281005b981f
  wikdict/dict-freedict-deu-spa_2022.12.07-2_all.deb:
    checksum: sha256:e63665882b310405aa50e1866743dbcaeb4b5ebb5f3cb3139ecafc8d7f694e1a
  wikdict/dict-freedict-eng-bul_2022.12.07-2_all.deb:
    checksum: sha256:91e23fe0ec1dfff19b27d302d7fba32fcc93f95e9b8965939d6f4c966e478389
  wikdict/dict-freedict-eng-fin_2022.12.07-2_all.deb:
    checksum: sha256:037351c22b6f803358517d0293bab9619f6bef964e22cab68f63a174b5d22ebe
  wikdict/dict-freedict-eng-ind_2022.12.07-2_all.deb:
    checksum: sha256:d2929618bdbdfecf7f71bc46e038fe873d3e6a50ec29cecc1f60ef1c4e940070
  wikdict/dict-freedict-eng-jpn_2022.12.07-2_all.deb:
    checksum: sha256:3d06a55a8fa16a529b9f95b8d2fe3f7163700cea03aa7ee5b53c40dcdd6c6868
  wikdict/dict-freedict-fra-deu_2022.12.07-2_all.deb:
    checksum: sha256:06bf0fc248aadca920628700883deb06151961dcd990a4cdc1f3a3f16dace8a7
  wikdict/dict-freedict-fra-ita_2022.12.07-2_all.deb:
    checksum: sha256:3ae87cd3e8f246c7e65c43d7713da5910ef4a7bfd54d3fef7af502f7cec2ff6a
  wikdict/dict-freedict-fra-jpn_2022.12.07-2_all.deb:
    checksum: sha256:320d31620f528d4534a1b9b53644d71343607af5c72fc3c5465cb53190b61c31
  wikdict/dict-freedict-fra-tur_2022.12.07-2_all.deb:
    checksum: sha256:589bdf5767b724f92a277b60f2f0bc675e351481dad1ead05d7165854daaf565
  assamese/43_LUKASM.usfm:
    urls: [https://raw.githubusercontent.com/FreeBiblesIndia/Assamese_Bible/ce0fdf1361e709aca2390eb381fe2bacf34b2689/usfm/43_LUKASM.usfm]
  tico19/all.en-id.tmx.zip:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/TM/all.en-id.tmx.zip]
    checksum: git:2b0ff0e42c9dbfdabd3b28987f07bd0e6bc871dc
  tico19/all.en-es-LA.tmx.zip:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/TM/all.en-es-LA.tmx.zip]
    checksum: git:56ad5dc3c333066b384e037fabbeaefbf5a5af23
  tico19/all.en-fr.tmx.zip:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/TM/all.en-fr.tmx.zip]
    checksum: git:d6df814808128571f37420b775b37c0402107a95
  tico19/all.en-hi.tmx.zip:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/TM/all.en-hi.tmx.zip]
    checksum: git:25f0ea71187df55671bc6736c8ad29eef32897af
  sap/term_postedits.test.ende.src:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/ende/term_postedits.test.ende.src]
    checksum: git:da0cdaa603f1117c055c1307974bdd14e15ff240
  sap/term_postedits.test.ende.pe:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/ende/term_postedits.test.ende.pe]
    checksum: git:91a288f64631417625da0f4a92eb679a976c32c3
  sap/term_postedits.test.enfr.src:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/enfr/term_postedits.test.enfr.src]
    checksum: git:b2f4b75ab6cc50ce13e8be329960832b7243d792
  sap/term_postedits.test.enfr.pe:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/enfr/term_postedits.test.enfr.pe]
    checksum: git:3df9a27c5be3b1cb35f6c50b5f88f43f37fed39f
  tico19/f_en-es_XX.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/f_en-es_XX.csv]
    checksum: git:72bbe0c9559ccc88a9c6c231274a5afe7a22f954
  tico19/f_en-fr_XX.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/f_en-fr_XX.csv]
    checksum: git:7a5e9409a139c2a85fa60c7bf1b121626e2af110
  tico19/f_en-hi_IN.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/f_en-hi_IN.csv]
    checksum: git:d2f7246e66c18cfc0040be8c08a256811be04d61
  tico19/g_en_es-419.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/g_en_es-419.csv]
    checksum: git:050c991c752a94389ea89ee4fe5beaf38a132dae
  tico19/g_en_fr-FR.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/g_en_fr-FR.csv]
    checksum: git:721a97c65b72b3fe7fe25dede14c9d6c909b7ba3
  tico19/g_en_hi.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/g_en_hi.csv]
    checksum: git:f783876b9f7357e49585b897fda30a3e4bdd51a8
  sap/term_postedits.test.ende.terms:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/ende/term_postedits.test.ende.terms]
    checksum: git:11d12762ce34dfc060f31756be820cb95c13a0b4
  sap/term_postedits.test.enfr.terms:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/enfr/term_postedits.test.enfr.terms]
    checksum: git:19ffa6fb8bdb3455c1aacba63777b68f82fc1af1
  software/git.de.po:
    urls: [https://raw.githubusercontent.com/git/git/v2.39.5/po/de.po]
  software/python-docs-fr.tar.gz:
    urls: [https://github.com/python/python-docs-fr/archive/b279d876e2a3381605d38ea62b863f60abadc92c.tar.gz]
  tatoeba/en-ja.txt.zip:
    urls: [https://object.pouta.csc.fi/OPUS-Tatoeba/v2023-04-12/moses/en-ja.txt.zip]
  kftt/kftt-data-1.0.tar.gz:
    urls: [https://www.phontron.com/kftt/download/kftt-data-1.0.tar.gz]
  jesc/split.tar.gz:
    urls: [https://nlp.stanford.edu/projects/jesc/data/split.tar.gz]
  kytea/ja.mod.gz:
    urls:
      - http://www.phontron.com/kytea/download/model/jp-0.4.7-5.mod.gz
      - https://web.archive.org/web/20250824162500id_/http://www.phontron.com/kytea/download/model/jp-0.4.7-5.mod.gz
    note: Or run with `--configfile configs/udpipe_japanese.yaml`, which needs no KyTea.
  xl-wa/es/dev.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/es/dev.tsv]
    checksum: git:03182c385a2777958133a9d4658c6d091e9a25a3
  xl-wa/es/test.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/es/test.tsv]
    checksum: git:badc50e64920cf9352082b4dede78678e075b2c1
  xl-wa/es/train.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/es/train.tsv]
    checksum: git:f53d138993475171ea7d67c9c88194fdcdf5c7d6
  xl-wa/hu/dev.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/hu/dev.tsv]
    checksum: git:18fc47ef167ad6467c795d669e6ffe1a41e0bd77
  xl-wa/hu/test.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/hu/test.tsv]
    checksum: git:277782074ca367c234112681de20a59a00aa5e2e
  xl-wa/hu/train.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/hu/train.tsv]
    checksum: git:c48fa57afbb74f532f8d46c22316963b7eae84a0
  xl-wa/ru/dev.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/ru/dev.tsv]
    checksum: git:722117c49749c554dca40fdb2c10164b3202427d
  xl-wa/ru/test.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/ru/test.tsv]
    checksum: git:9cd371eda45fd6aaa3641d1f545e08646fbd228b
  xl-wa/ru/train.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/ru/train.tsv]
    checksum: git:27449997a3a74a1804821223299c1a5e831dafdb
  xl-wa/da/dev.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/da/dev.tsv]
    checksum: git:7f89ec1a9e2427c00dfbe2329b71e4915fd326d4
  xl-wa/da/test.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/da/test.tsv]
    checksum: git:d2018f21dab85834e1be42189fc4a8da3ef44a63
  xl-wa/da/train.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/da/train.tsv]
    checksum: git:c516643342fef5dab05bc322e6ceb02b0d85b5a2
  helfi/41-mk-Mark.txt:
    urls: [https://raw.githubusercontent.com/amikael/HELFI/534d29f870869027d87680c7586540aed20ae8d4/Greek1904/41-mk-Mark.txt]
    checksum: git:8e54cfaf1c143dd1ab96c866a6990e7cad8af720
  helfi/41-mk.txt:
    urls: [https://raw.githubusercontent.com/amikael/HELFI/534d29f870869027d87680c7586540aed20ae8d4/Finnish1938/fi-FABC-2020m3-HELFI-alignment/41-mk.txt]
    checksum: git:1eca3351db902d537049ad22f1bd9e93defdb0f9
  helfi/43-jn-John.txt:
    urls: [https://raw.githubusercontent.com/amikael/HELFI/534d29f870869027d87680c7586540aed20ae8d4/Greek1904/43-jn-John.txt]
    checksum: git:e2147ec9fa8b5c3ee160a36a7118a1cb0507b48a
  helfi/43-jn.txt:
    urls: [https://raw.githubusercontent.com/amikael/HELFI/534d29f870869027d87680c7586540aed20ae8d4/Finnish1938/fi-FABC-2020m3-HELFI-alignment/43-jn.txt]
    checksum: git:55db7e8e83483ce83d584da222b73a05bc6ff1a4
  helfi/44-ac-Acts.txt:
    urls: [https://raw.githubusercontent.com/amikael/HELFI/534d29f870869027d87680c7586540aed20ae8d4/Greek1904/44-ac-Acts.txt]
    checksum: git:b27e303717082963b9d557c4adf5491256966904
  helfi/44-ac.txt:
    urls: [https://raw.githubusercontent.com/amikael/HELFI/534d29f870869027d87680c7586540aed20ae8d4/Finnish1938/fi-FABC-2020m3-HELFI-alignment/44-ac.txt]
    checksum: git:1dcd520ccb0b7b9ed5b8dfae3ea9134314e439e7
  alignments/enfr.src-tgt:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/enfr.src-tgt]
    checksum: git:bc5ddbaffd8e2646622fef227971fa483fe4b4aa
  alignments/enfr.gold:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/enfr.gold]
    checksum: git:76864c51272c435ec1c61af85db942d9b45ee46e
  alignments/jaen.src-tgt:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/jaen.src-tgt]
    checksum: git:1886d0478eb75ee1cdfb1904349570eeb3bf37e6
  alignments/jaen.gold:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/jaen.gold]
    checksum: git:99c1d911d41217d52c35ba9781fc593129680b97
