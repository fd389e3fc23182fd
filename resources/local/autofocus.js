// Qt can size a page only after it has begun to load. Until then autofocus scrolls its field out of sight.
addEventListener("focusin", ({ target }) => {
  const mend = () => {
    if (!innerHeight) return requestAnimationFrame(mend);
    if (target.getBoundingClientRect().top < 0) {
      scrollTo(0, 0);
      target.scrollIntoView({ block: "nearest" });
    }
  };
  if (target.autofocus) requestAnimationFrame(mend);
}, { once: true });
