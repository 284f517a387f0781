// While a job's progress refreshes, a busy server can merge a click on a page's link with the next
// refresh of the old page, and so lose it. A click that has led nowhere is therefore repeated.
(() => {
  if (window.repeatsLostClicks) return;
  window.repeatsLostClicks = true;
  let timer;
  document.addEventListener("click", ({ target }) => {
    clearTimeout(timer);
    const link = target.closest("a[data-testid=stTopNavLink], a[data-testid=stPageLink-NavLink]");
    const from = location.pathname;
    if (link && link.pathname !== from) {
      timer = setTimeout(() => location.pathname === from && link.isConnected && link.click(), 1500);
    }
  }, true);
  addEventListener("popstate", () => clearTimeout(timer));
})();

// Streamlit keeps the scroll position when a button leads to another page. shell.py calls this.
window.openAtTop = (page) => {
  if (window.openPage && window.openPage !== page) document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
  window.openPage = page;
};
