// The searchable dictionary. reports/dictionary_block.py describes the data that it reads.
const PAGE = 20;
const MORE_SENTENCES = 10;
const VIEWS = { terms: "Terms", lexicon: "Words", headwords: "Headwords", suspects: "Suspect pairs" };

// How well a text answers a query, best first.
const [SAME, SAME_BUT_ACCENTS, BEGINS, CONTAINS, NO_MATCH] = [0, 1, 2, 3, 4];

const number = (value) => value.toLocaleString("en");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child));
  return node;
}

// The spellings to search by: without case, and then also without accents. The vowel signs of
// Indic scripts and Thai, and Japanese voicing marks, are letters and stay.
function withoutCase(text) {
  return text
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("i\u0307", "i")
    .replace(/[\u2018\u2019\u02bc`\u00b4]/g, "'")
    .replace(/[^\S\n]+/g, " ");
}

function withoutAccents(text) {
  return text
    .normalize("NFD")
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]/g, "")
    .replaceAll("\u0131", "i")
    .normalize("NFC");
}

class Language {
  constructor(code, data) {
    Object.assign(this, data, { code, tag: code.replaceAll("_", "-") });
    const plain = withoutCase(this.phrases.map((_, id) => this.phrase(id).text).join("\n"));
    this.plain = plain.split("\n");
    this.bare = withoutAccents(plain).split("\n");
  }

  // A phrase has a text, and the sequences of words that stand for it in a sentence.
  phrase(id) {
    const stored = this.phrases[id];
    const [text, forms] = typeof stored === "string" ? [stored, [[id]]] : stored;
    return { text, forms };
  }

  // How well each phrase answers the query. A headword answers for all its forms.
  matches(query) {
    const found = new Uint8Array(this.phrases.length).fill(NO_MATCH);
    for (let id = 0; id < found.length; id++) {
      const at = this.bare[id].indexOf(query.bare);
      if (this.plain[id] === query.plain) found[id] = SAME;
      else if (at === 0) found[id] = this.bare[id] === query.bare ? SAME_BUT_ACCENTS : BEGINS;
      else if (at > 0) found[id] = CONTAINS;
      if (typeof this.phrases[id] === "string" || this.phrases[id][1].length < 2) continue;
      for (const form of this.phrases[id][1]) found[id] = Math.min(found[id], found[form[0]]);
    }
    return found;
  }

  text(sentence) {
    return this.sentences[sentence].map((piece) => this.pieces[piece]).join("");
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

  paragraph(sentence, phrase) {
    const pieces = this.sentences[sentence].map((piece) => this.pieces[piece]);
    const parts = [];
    let done = 0;
    for (const [first, last] of phrase ? this.places(sentence, phrase) : []) {
      const words = pieces.slice(first, last + 1).join("");
      const space = words.startsWith(" ") ? " " : "";
      parts.push(pieces.slice(done, first).join("") + space);
      parts.push(element("mark", {}, words.slice(space.length)));
      done = last + 1;
    }
    return element("p", { lang: this.tag, dir: "auto" }, ...parts, pieces.slice(done).join(""));
  }
}

class Dictionary {
  constructor(figure) {
    this.data = JSON.parse(figure.querySelector("script").textContent);
    const languages = Object.fromEntries(
      Object.entries(this.data.languages).map(([code, data]) => [code, new Language(code, data)]),
    );
    this.directions = this.data.directions.map((stored) => {
      const [source, target] = stored.pair.map((code) => languages[code]);
      return { ...stored, source, target, name: `${source.code} \u2192 ${target.code}` };
    });
    for (const direction of this.directions) {
      direction.reverse = this.directions.find(
        (other) => other.source === direction.target && other.target === direction.source,
      );
    }
    this.figure = figure;
    [this.input, this.select, this.tabs, this.output, this.results, this.more] = [
      "input", "select", ".views", "output", ".results", ".more",
    ].map((selector) => figure.querySelector(selector));
    this.select.append(...this.directions.map(({ name }) => element("option", {}, name)));
    this.chosen = null; // the view that the reader last picked
    this.input.oninput = this.select.onchange = () => this.search();
    this.more.onclick = () => this.showMore();
    this.search();
  }

  // A view's entries that answer the query, as [direction, entry], and how well the best does.
  // Among equal matches, entries for the word itself come before those that have it as a candidate.
  find(direction, view, query, matches) {
    if (view === "suspects") return this.findSuspects(direction, query);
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
    return { found: [].concat(...ranks), best: first < 0 ? NO_MATCH : Math.floor(first / 4) };
  }

  findSuspects(direction, query) {
    const { source, target } = direction;
    direction.findings ??= direction.suspects.map(([score, sentences, note]) => {
      const texts = sentences.flatMap((n) => [this.data.refs[n], source.text(n), target.text(n)]);
      return { score, sentences, note, bare: withoutAccents(withoutCase(texts.join(" "))) };
    });
    const found = direction.findings.filter(({ bare }) => bare.includes(query.bare));
    const best = query.plain && found.length ? CONTAINS : NO_MATCH;
    return { found: found.map((finding) => [direction, finding]), best };
  }

  search() {
    const direction = this.directions[this.select.selectedIndex];
    const plain = withoutCase(this.input.value).trim();
    const query = { plain, bare: withoutAccents(plain) };
    const matches = [direction.source, direction.target].map((side) => side.matches(query));
    const views = Object.keys(VIEWS).filter((view) =>
      view === "suspects" ? direction.suspects : direction.lists[view]?.length,
    );
    const answers = new Map(views.map((view) => [view, this.find(direction, view, query, matches)]));
    this.tabs.replaceChildren(
      ...views.map((view) => {
        const count = element("small", {}, number(answers.get(view).found.length));
        const onclick = () => this.show((this.chosen = view), answers.get(view).found);
        return element("button", { type: "button", value: view, onclick }, `${VIEWS[view]} `, count);
      }),
    );
    // Stay in the chosen view, unless the word itself, or any match at all, is only in another.
    const preferred = [this.chosen, query.plain && "lexicon", ...views].filter((v) => answers.has(v));
    const view =
      [SAME_BUT_ACCENTS, CONTAINS]
        .map((worst) => preferred.find((view) => answers.get(view).best <= worst))
        .find((view) => view) ?? preferred[0];
    this.show(view, answers.get(view)?.found ?? []);
  }

  show(view, found) {
    for (const tab of this.tabs.children) tab.ariaPressed = tab.value === view;
    for (const note of this.figure.querySelectorAll("[data-view]")) {
      note.hidden = note.dataset.view !== view;
    }
    Object.assign(this, { view, found });
    this.results.replaceChildren();
    this.showMore();
  }

  showMore() {
    const next = this.found.slice(this.results.children.length).slice(0, PAGE);
    const card = this.view === "suspects" ? this.finding : this.card;
    this.results.append(...next.map((item) => card.apply(this, item)));
    const shown = this.results.children.length;
    this.output.textContent = shown ? `${number(shown)} of ${number(this.found.length)} shown` : "Nothing found";
    this.more.hidden = shown === this.found.length;
  }

  card(direction, [id, candidates]) {
    const source = direction.source.phrase(id);
    const entry = { direction, source, view: this.view };
    const word = element("bdi", { lang: direction.source.tag }, source.text);
    const forms = source.forms.map(([word]) => direction.source.phrases[word]);
    const listed = forms.length > 1 && forms.join(", ");
    return element(
      "article",
      {},
      element("h3", {}, word, " ", element("small", {}, direction.name)),
      listed && element("p", { className: "forms", dir: "auto" }, listed),
      ...candidates.map((candidate, n) => this.candidate(entry, candidate, n === 0)),
    );
  }

  candidate(entry, [id, score, count, ...sentences], open) {
    const target = entry.direction.target.phrase(id);
    const note = score === 1 ? "accepted" : count === 0 ? "guess" : "";
    const seen = count === 1 ? "seen once" : count && `seen ${number(count)} times`;
    const remarks = { guess: ["guess: never seen together"], accepted: ["accepted", seen] };
    const line = [
      element("bdi", { className: "word", lang: entry.direction.target.tag }, target.text),
      element("span", { className: "bar", style: `--score: ${100 * score}%` }),
      element("span", { className: "score" }, score.toFixed(2)),
      element("span", { className: "count" }, (remarks[note] ?? [seen]).filter((r) => r).join(", ")),
    ];
    const className = `candidate ${note || (count === 1 || score < 0.5 ? "weak" : "")}`;
    if (!sentences.length) {
      return element("div", { className }, element("div", { className: "line" }, ...line));
    }
    const summary = element("summary", { className: "line" }, ...line);
    const details = element("details", { className, open }, summary);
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
      list.append(...sentences.slice(list.children.length).slice(0, MORE_SENTENCES).map(pair));
      const left = sentences.length - list.children.length;
      Object.assign(button, { textContent: `More sentences (${number(left)} left)`, hidden: !left });
    };
    parent.append(list, ...(all ? [button] : []));
  }

  finding(direction, { score, sentences, note }) {
    const title = note ? "A faulty stretch" : "";
    const card = element(
      "article",
      { className: "suspect" },
      element("h3", {}, title, " ", element("small", {}, `score ${score.toFixed(2)}`)),
      note && element("p", { className: "note" }, note),
    );
    this.listSentences(card, direction, sentences[0], sentences.length > 1 && (() => sentences), []);
    return card;
  }
}

for (const figure of document.querySelectorAll("figure.dictionary")) new Dictionary(figure);
