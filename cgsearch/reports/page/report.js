// Filters the edges, and opens the card of one that is picked. It knows nodes and edges by number, never by name.
const all = (selector) => [...document.querySelectorAll(selector)];
const [controls, around, least, shown, dialog] = ["controls", "around", "least", "shown", "dialog"].map((id) =>
  document.getElementById(id),
);
const cards = all(".card");

function filter() {
  const reached = new Set([around.value]);
  let count = 0;
  for (const card of cards) {
    const ends = card.dataset.nodes.split(" ");
    const kept = (!around.value || ends.includes(around.value)) && +card.dataset.probability >= least.value / 100;
    for (const part of document.getElementsByClassName(card.id)) part.classList.toggle("off", !kept);
    if (kept) ends.forEach((end) => reached.add(end));
    count += kept;
  }
  all(".node").forEach((node, number) => node.classList.toggle("faded", !!around.value && !reached.has(`${number}`)));
  least.nextElementSibling.value = `${least.value}%`;
  shown.value = count < cards.length ? `Showing ${count} of ${cards.length} edges.` : "";
}

function pick(card) {
  dialog.firstElementChild.replaceChildren(...card.cloneNode(true).children);
  dialog.showModal();
}

for (const card of cards) {
  for (const part of document.getElementsByClassName(card.id)) {
    part.addEventListener("click", (event) => {
      event.preventDefault();
      pick(card);
    });
  }
}
for (const line of all(".edge > path:first-of-type")) {
  const target = line.cloneNode(); // a line is too thin to hit
  target.classList.add("target");
  line.before(target);
}
all(".node").forEach((node, number) =>
  node.addEventListener("click", () => {
    around.value = around.value === `${number}` ? "" : number;
    filter();
  }),
);
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
controls.addEventListener("input", filter);
controls.hidden = cards.length === 0;
filter();
