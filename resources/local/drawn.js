// Whether this page has drawn a few frames since it was first asked with this ticket.
(ticket) => {
  if (window.watch?.ticket !== ticket) {
    const watch = (window.watch = { ticket, frames: 0 });
    const count = () => {
      // Chromium keeps the last page on show until this one has painted, or for half a second.
      if (performance.getEntriesByType("paint").length || performance.now() > 1000) watch.frames++;
      if (watch.frames < 3) requestAnimationFrame(count);
    };
    requestAnimationFrame(count);
  }
  window.everDrawn ||= window.watch.frames >= 3;
  return window.watch.frames >= 3;
}
