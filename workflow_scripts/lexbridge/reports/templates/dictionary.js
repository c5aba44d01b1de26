// The searchable dictionary. reports/dictionary_block.py describes the data that it reads.
const PAGE = 20;
const MORE_SENTENCES = 10;
const NEAREST = 5;
const VIEWS = {
  terms: "Terms", lexicon: "Words", headwords: "Headwords", sentences: "Sentences", suspects: "Suspect pairs",
};

// How well a text answers a query, best first.
const [SAME, LOOSELY_SAME, BEGINS, CONTAINS, NO_MATCH] = [0, 1, 2, 3, 4];

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

const number = (value) => value.toLocaleString("en");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child));
  return node;
}

// Keyboard users go on from the first of the new items.
function appendAndFocus(parent, items) {
  parent.append(...items);
  if (items.length) Object.assign(items[0], { tabIndex: -1 }).focus({ preventScroll: true });
}

const withoutCase = (text) => text.normalize("NFC").toLowerCase().trim();

// The loose spelling of lexicon/search.py, by the rules that it gives.
class Spelling {
  constructor({ letters, joining, ...patterns }) {
    Object.assign(this, { letters, joining: new RegExp(joining, "u") });
    for (const name in patterns) this[name] = new RegExp(patterns[name], "gu");
  }

  folded(text) {
    return text
      .replaceAll("\u00b4", "'")
      .normalize("NFKD")
      .toLowerCase()
      .replace(this.ignored, "")
      .replace(this.letter, (letter) => this.letters[letter])
      .replace(this.separator, " ");
  }

  searchKey(text) {
    return this.folded(text).trim().replace(this.gap, "").normalize("NFC");
  }

  query(typed) {
    const key = this.searchKey(typed);
    const letters = [...key];
    const isBounded = (letter = "") => /[\p{L}\p{N}]/u.test(letter) && !this.joining.test(letter);
    const start = isBounded(letters[0]) ? "(?<![\\p{L}\\p{N}])" : "";
    const end = isBounded(letters.at(-1)) ? "(?![\\p{L}\\p{N}])" : "";
    const whole = new RegExp(start + key.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&") + end, "u");
    return { typed: typed.trim(), plain: withoutCase(typed), key, entryKey: key.replaceAll(" ", ""), whole };
  }

  // The start and end of each place where the text has the query.
  places(text, query) {
    const wanted = query.entryKey.normalize("NFD");
    const origins = []; // for each unit of `spelt`, the letter of the text with its marks
    let spelt = "";
    for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
      spelt += this.folded(letter).replaceAll(" ", "");
      while (origins.length < spelt.length) origins.push([index, index + letter.length]);
    }
    const found = [];
    for (let at = 0; wanted && (at = spelt.indexOf(wanted, at)) >= 0; at += wanted.length) {
      found.push([origins[at][0], origins[at + wanted.length - 1][1]]);
    }
    return found.filter((place) => this.searchKey(text.slice(...place)).includes(query.key));
  }
}

// The share of two spellings that is their longest common subsequence.
function likeness(one, other) {
  const lengths = new Array(other.length + 1).fill(0);
  for (let i = 0; i < one.length; i++) {
    for (let j = 1, diagonal = 0; j <= other.length; j++) {
      const above = lengths[j];
      lengths[j] = one[i] === other[j - 1] ? diagonal + 1 : Math.max(above, lengths[j - 1]);
      diagonal = above;
    }
  }
  return (2 * lengths[other.length]) / (one.length + other.length);
}

class Language {
  constructor(code, data, spelling) {
    Object.assign(this, data, { code, spelling, tag: code.replaceAll("_", "-") });
  }

  // A phrase has a text, the sequences of words that stand for it in a sentence, and their spellings.
  phrase(id) {
    const stored = this.phrases[id];
    const [text, forms, spelt] = typeof stored === "string" ? [stored, [[id]], []] : stored;
    return { text, forms, spellings: spelt ?? forms.map((form) => form.map((n) => this.phrases[n]).join(" ")) };
  }

  // For each phrase, its text and its forms, each without case, as a search key and as an entry key.
  get keys() {
    return (this.knownKeys ??= this.phrases.map((_, id) => {
      const { text, spellings } = this.phrase(id);
      return [...new Set([text, ...spellings])].map((form) => {
        const key = this.spelling.searchKey(form);
        return [withoutCase(form), key, key.replaceAll(" ", "")];
      });
    }));
  }

  // How well each phrase answers the query, by the best of its forms.
  matches(query) {
    const rank = ([plain, key, entryKey]) => {
      if (plain === query.plain) return SAME;
      if (!query.key) return NO_MATCH;
      if (entryKey === query.entryKey) return LOOSELY_SAME;
      return key.startsWith(query.key) ? BEGINS : key.includes(query.key) ? CONTAINS : NO_MATCH;
    };
    return this.keys.map((forms) => forms.reduce((best, form) => Math.min(best, rank(form)), NO_MATCH));
  }

  text(sentence) {
    return this.sentences[sentence].map((piece) => this.pieces[piece]).join("");
  }

  // SAME if the sentence has the query as whole words. One of dashes or marks alone counts as it is.
  match(sentence, query) {
    if (!query.key) return this.text(sentence).includes(query.typed) ? CONTAINS : NO_MATCH;
    this.sentenceKeys ??= [];
    const key = (this.sentenceKeys[sentence] ??= this.spelling.searchKey(this.text(sentence)));
    if (!key.includes(query.key)) return NO_MATCH;
    return query.whole.test(key) ? SAME : CONTAINS;
  }

  // The first and last piece of each place where the sentence has the phrase.
  places(sentence, phrase) {
    const ids = [];
    const positions = [];
    (this.sentences[sentence] || []).forEach((piece, position) => {
      if (this.pieceWords[piece] < 0) return;
      ids.push(this.pieceWords[piece]);
      positions.push(position);
    });
    const found = [];
    for (let start = 0; start < ids.length; start++) {
      const form = phrase.forms.find((form) => form.every((id, n) => ids[start + n] === id));
      if (!form) continue;
      found.push([positions[start], positions[start + form.length - 1]]);
      start += form.length - 1;
    }
    return found;
  }

  // The sentence, with a phrase or a query marked in it.
  paragraph(sentence, wanted) {
    const text = this.text(sentence);
    const start = (position) =>
      this.sentences[sentence].slice(0, position).reduce((sum, piece) => sum + this.pieces[piece].length, 0);
    const places = wanted.forms
      ? this.places(sentence, wanted).map(([first, last]) => [start(first), start(last + 1)])
      : this.spelling.places(text, wanted);
    const parts = [];
    let done = 0;
    for (const [first, end] of places) {
      const from = Math.max(done, text[first] === " " ? first + 1 : first);
      parts.push(text.slice(done, from), element("mark", {}, text.slice(from, end)));
      done = end;
    }
    const dir = RIGHT_TO_LEFT.test(text) ? this.dir : "ltr";
    return element("p", { lang: this.tag, dir }, ...parts, text.slice(done));
  }

  // A word or term, isolated from the text around it.
  inline(text, className = "") {
    const dir = RIGHT_TO_LEFT.test(text) ? this.dir : "ltr";
    return element("bdi", { className, lang: this.tag, dir }, text);
  }

  formsOf({ spellings }) {
    const listed = spellings.flatMap((form) => [", ", this.inline(form)]).slice(1);
    return spellings.length > 1 && element("p", { className: "forms" }, ...listed);
  }
}

class Dictionary {
  constructor(figure, data) {
    this.data = data;
    this.spelling = new Spelling(data.rules);
    const languages = Object.fromEntries(
      Object.entries(data.languages).map(([code, own]) => [code, new Language(code, own, this.spelling)]),
    );
    this.directions = data.directions.map((stored) => {
      const [source, target] = stored.pair.map((code) => languages[code]);
      return { ...stored, source, target, name: `${source.code} \u2192 ${target.code}` };
    });
    for (const direction of this.directions) {
      direction.reverse = this.directions.find(
        (other) => other.source === direction.target && other.target === direction.source,
      );
    }
    this.figure = figure;
    // `chosen` is the view that the reader last picked. As a field, it is restored on going back.
    [this.input, this.select, this.chosen, this.tabs, this.output, this.results, this.more, this.nearest] = [
      "input", "select", ".chosen", ".views", "output", ".results", ".more", ".nearest",
    ].map((selector) => figure.querySelector(selector));
    this.input.oninput = this.select.onchange = () => this.search();
    this.more.onclick = () => {
      appendAndFocus(this.results, this.nextCards());
      this.count();
    };
    addEventListener("pageshow", ({ persisted }) => persisted || this.search());
    this.search();
  }

  // A view's entries that answer the query, as [direction, entry], and how well the best does.
  // Among equal matches, entries for the word itself come before those that have it as a candidate.
  find(direction, view, query, matches) {
    if (view === "suspects") return this.findSuspects(direction, query);
    if (view === "sentences") return this.findSentences(direction, query);
    if (!query.plain) return { found: direction.lists[view].map((entry) => [direction, entry]) };
    const ranks = Array.from({ length: 4 * NO_MATCH }, () => []);
    [direction, direction.reverse].forEach((side, reversed) => {
      const [sources, targets] = reversed ? [matches[1], matches[0]] : matches;
      for (const entry of side?.lists[view] ?? []) {
        let rank = 4 * sources[entry[0]];
        for (const candidate of entry[1]) rank = Math.min(rank, 4 * targets[candidate[0]] + 2);
        if (rank < ranks.length) ranks[rank + reversed].push([side, entry]);
      }
    });
    const first = ranks.findIndex((entries) => entries.length);
    const best = first < 0 ? NO_MATCH : Math.floor(first / 4);
    return { found: [].concat(...ranks), best, onlyAsCandidate: first % 4 >= 2 };
  }

  findSentences(direction, query) {
    const { source, target } = direction;
    const ranks = Array.from({ length: NO_MATCH + 1 }, () => []);
    for (const n of this.data.refs.keys()) {
      if (!source.sentences[n].length || !target.sentences[n].length) continue;
      const rank = query.plain ? Math.min(source.match(n, query), target.match(n, query)) : SAME;
      if (rank < NO_MATCH) ranks[rank].push([direction, n]);
    }
    const first = ranks.findIndex((sentences) => sentences.length);
    return { found: [].concat(...ranks), best: query.plain && first >= 0 ? first : NO_MATCH };
  }

  // Of a stretch, only the pairs that answer the query are shown.
  findSuspects(direction, query) {
    const answers = (n) =>
      !query.plain ||
      withoutCase(this.data.refs[n]).includes(query.plain) ||
      [direction.source, direction.target].some((side) => side.match(n, query) < NO_MATCH);
    const found = direction.suspects
      .map(([score, sentences, note]) => [direction, { score, sentences: sentences.filter(answers), note }])
      .filter(([, { sentences }]) => sentences.length);
    return { found, best: query.plain && found.length ? CONTAINS : NO_MATCH };
  }

  search() {
    const direction = this.directions[this.select.selectedIndex];
    const query = (this.query = this.spelling.query(this.input.value));
    const matches = query.plain && [direction.source, direction.target].map((side) => side.matches(query));
    const others = { sentences: this.data.refs.length, suspects: direction.suspects };
    const views = Object.keys(VIEWS).filter((view) => others[view] || direction.lists[view]?.length);
    const answers = new Map(views.map((view) => [view, this.find(direction, view, query, matches)]));
    this.tabs.replaceChildren(
      ...views.map((view) => {
        const count = element("small", {}, number(answers.get(view).found.length));
        const onclick = () => this.show((this.chosen.value = view), answers.get(view).found);
        return element("button", { type: "button", value: view, onclick }, `${VIEWS[view]} `, count);
      }),
    );
    // Stay in the chosen view, unless the word itself, or any match at all, is only in another.
    // A view of sentences is left only if it has no match.
    const chosen = this.chosen.value;
    const usual = [query.plain && "lexicon", ...views];
    const own = usual.filter((v) => !(v in others) && !answers.get(v)?.onlyAsCandidate);
    const preferred = [chosen, ...own, ...usual].filter((v) => answers.has(v));
    const view =
      (chosen in others ? [CONTAINS] : [LOOSELY_SAME, CONTAINS])
        .map((worst) => preferred.find((view) => answers.get(view).best <= worst))
        .find((view) => view) ?? preferred[0];
    this.show(view, answers.get(view)?.found ?? []);
    const isUnknown = query.entryKey && [...answers.values()].every(({ found }) => !found.length);
    this.nearest.replaceChildren(...(isUnknown ? this.suggestions(direction, query) : []));
  }

  // Buttons for the entries that are spelt most like the query.
  suggestions(direction, query) {
    const scores = new Map();
    for (const side of [direction, direction.reverse]) {
      for (const [id] of Object.values(side?.lists ?? {}).flat()) {
        const key = side.source.keys[id][0][1];
        const score = 3 * key.length < query.key.length ? 0 : likeness(query.key, key);
        if (score >= 0.5) scores.set(side.source.phrase(id).text, score);
      }
    }
    const buttons = [...scores].sort((a, b) => b[1] - a[1]).slice(0, NEAREST).map(([text]) => {
      const onclick = () => {
        Object.assign(this.input, { value: text }).focus();
        this.search();
      };
      return element("button", { type: "button", dir: "auto", onclick }, text);
    });
    return buttons.length ? ["The nearest spellings:", ...buttons] : [];
  }

  show(view, found) {
    for (const tab of this.tabs.children) tab.ariaPressed = tab.value === view;
    for (const note of this.figure.querySelectorAll("[data-view]")) {
      note.hidden = note.dataset.view !== view;
    }
    Object.assign(this, { view, found });
    this.results.replaceChildren();
    this.results.append(...this.nextCards());
    this.count();
  }

  nextCards() {
    const shown = this.results.children.length;
    const card = { suspects: this.suspect, sentences: this.sentence }[this.view] ?? this.card;
    return this.found.slice(shown, shown + PAGE).map((item) => card.apply(this, item));
  }

  count() {
    const shown = this.results.children.length;
    this.output.textContent = shown ? `${number(shown)} of ${number(this.found.length)} shown` : "Nothing found";
    this.more.hidden = shown === this.found.length;
  }

  card(direction, [id, candidates, facts = {}]) {
    const source = direction.source.phrase(id);
    const entry = { direction, source, view: this.view };
    const termhood = "termhood" in facts && `termhood ${facts.termhood.toFixed(2)}`;
    const about = [direction.name, facts.partOfSpeech, termhood].filter((part) => part).join(" \u00b7 ");
    return element(
      "article",
      {},
      element("h3", {}, direction.source.inline(source.text), " ", element("small", {}, about)),
      facts.definition && element("p", { dir: "auto" }, facts.definition),
      direction.source.formsOf(source),
      ...candidates.map((candidate, n) => this.candidate(entry, candidate, facts.statuses?.[n], n === 0)),
    );
  }

  candidate(entry, [id, score, count, ...sentences], status, open) {
    const language = entry.direction.target;
    const target = language.phrase(id);
    const isStruck = status === "forbidden" || status === "rejected";
    const kind = isStruck ? "forbidden" : score === 1 ? "accepted" : count === 0 ? "guess" : "";
    const seen = count === 1 ? "seen once" : count && `seen ${number(count)} times`;
    const remarks = kind === "guess" ? ["guess: never seen together"] : [status || kind, seen];
    const line = [
      language.inline(target.text, "word"),
      element("span", { className: "bar", style: `--score: ${100 * score}%` }),
      element("span", { className: "score" }, score.toFixed(2)),
      element("span", { className: "count" }, remarks.filter((remark) => remark).join(", ")),
    ];
    const className = `candidate ${kind || (count === 1 || score < 0.5 ? "weak" : "")}`;
    if (!sentences.length) {
      return element("div", { className }, element("div", { className: "line" }, ...line));
    }
    const summary = element("summary", { className: "line" }, ...line);
    const details = element("details", { className, open }, summary, language.formsOf(target));
    const all = () => this.sentencesOf(entry, target, sentences);
    const fill = () => {
      details.ontoggle = null;
      const marks = [entry.source, target];
      this.listSentences(details, entry.direction, sentences[0], count > 1 && all, marks);
    };
    if (open) fill();
    else details.ontoggle = fill;
    return details;
  }

  // A term comes with all its sentences. A word comes with its best; the others are looked for.
  sentencesOf({ direction, view, source }, target, sentences) {
    if (view === "terms") return sentences;
    const others = [...this.data.refs.keys()].filter(
      (n) =>
        n !== sentences[0] &&
        direction.source.places(n, source).length &&
        direction.target.places(n, target).length,
    );
    return [sentences[0], ...others];
  }

  // Show the first sentence pair and, on request, more of those that `all` returns.
  listSentences(parent, direction, first, all, marks) {
    const pair = (n) =>
      element(
        "li",
        {},
        element("cite", {}, this.data.refs[n]),
        direction.source.paragraph(n, marks[0]),
        direction.target.paragraph(n, marks[1]),
      );
    const list = element("ul", { className: "sentences" }, pair(first));
    const button = element("button", { type: "button" }, "More sentences");
    let sentences;
    button.onclick = () => {
      sentences ??= all();
      appendAndFocus(list, sentences.slice(list.children.length).slice(0, MORE_SENTENCES).map(pair));
      const left = sentences.length - list.children.length;
      Object.assign(button, { textContent: `More sentences (${number(left)} left)`, hidden: !left });
    };
    parent.append(list, ...(all ? [button] : []));
  }

  sentence(direction, n) {
    const card = element("article", {});
    this.listSentences(card, direction, n, false, [this.query, this.query]);
    return card;
  }

  suspect(direction, { score, sentences, note }) {
    const title = note ? "A faulty stretch" : "";
    const card = element(
      "article",
      { className: "suspect" },
      element("h3", {}, title, " ", element("small", {}, `score ${score.toFixed(2)}`)),
      note && element("p", { className: "note" }, note),
    );
    const all = sentences.length > 1 && (() => sentences);
    this.listSentences(card, direction, sentences[0], all, [this.query, this.query]);
    return card;
  }
}

async function unpacked(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = binary.charCodeAt(n);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

for (const figure of document.querySelectorAll("figure.dictionary")) {
  figure.setAttribute("aria-busy", true);
  figure.querySelector("output").textContent = "Loading. This needs a browser from 2023 or later.";
  unpacked(figure.querySelector("script").textContent).then((data) => {
    new Dictionary(figure, data);
    figure.removeAttribute("aria-busy");
  });
}
