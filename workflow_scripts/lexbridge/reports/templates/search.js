const SHOWN = 12;
const folded = (text) => text.normalize("NFD").replace(/\p{Diacritic}/gu, "").toLowerCase();

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

for (const figure of document.querySelectorAll("figure.lexicon")) {
  const entries = JSON.parse(figure.querySelector("script").textContent);
  const keys = entries.map(([word, candidates]) => [folded(word), folded(candidates[0][0])]);
  const input = figure.querySelector("input");
  const show = () => {
    const query = folded(input.value.trim());
    const whole = entries.filter((_, n) => keys[n].includes(query));
    const begun = entries.filter((_, n) => keys[n].some((key) => key.startsWith(query)));
    const found = [...new Set([...whole, ...begun])];
    const rows = found.slice(0, SHOWN).map(([word, candidates]) => {
      const parts = candidates.flatMap(([other, score]) => [
        element("bdi", other),
        element("small", score.toFixed(2)),
      ]);
      return element("tr", element("td", element("bdi", word)), element("td", ...parts));
    });
    figure.querySelector("tbody").replaceChildren(...rows);
    figure.querySelector("output").textContent = `${rows.length} of ${found.length} shown`;
  };
  input.addEventListener("input", show);
  show();
}
