// Two things that outlast site.js's replacing of <main>.
//   a[data-play=MILLISECONDS]   is followed after so long, so that a replay plays on
//   #log, #throws               a chosen file stays chosen, until throws are typed in its place
{
  const main = document.getElementById("main");
  let waiting, chosen;

  const carryOn = () => {
    clearTimeout(waiting);
    const link = main.querySelector("a[data-play]");
    if (link) waiting = setTimeout(() => link.click(), Number(link.dataset.play));
    if (chosen?.length && main.querySelector("#log")) main.querySelector("#log").files = chosen;
    main.querySelector("#judged")?.scrollIntoView({ block: "nearest" });
  };
  const forgetFile = () => (chosen = main.querySelector("#log").value = "");

  main.addEventListener("input", ({ target }) => {
    if (target.id === "throws") forgetFile();
    if (target.id === "log") [chosen, main.querySelector("#throws").value] = [target.files, ""];
  });
  main.addEventListener("click", ({ target }) => {
    if (target.id === "example") forgetFile();
    if (target.closest("a[data-stay], input, select")) clearTimeout(waiting);
  });
  new MutationObserver(carryOn).observe(main, { childList: true });
  carryOn();
}
