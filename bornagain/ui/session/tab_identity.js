// Tells the server what returning.js has stored. A duplicated tab has a copy of the secret, but has
// neither held it in this page nor left a page with it, so it is not `sure`.
export default function ({ data: name, setStateValue }) {
  const own = window.bornagainToken ?? sessionStorage.getItem(name);
  const sure = Boolean(window.bornagainToken ?? sessionStorage.getItem(`${name}-left`));
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${name}=`));
  setStateValue("tab", { own, sure, closed: cookie?.slice(name.length + 1) ?? null });
}
