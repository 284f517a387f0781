// Each tab keeps the secret of its own work in sessionStorage, which no other tab reads. The cookie
// tells the server that this browser is worth asking, and holds the secret of the last closed tab.
function keepToken(name, token) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  const setCookie = (value) => {
    document.cookie = `${name}=${value}; Path=/; SameSite=Strict${secure}`;
  };
  const cookie = () => document.cookie.split("; ").find((each) => each.startsWith(`${name}=`));
  const arrive = () => {
    sessionStorage.setItem(name, window.bornagainToken);
    sessionStorage.removeItem(`${name}-left`);
    if ([undefined, `${name}=${window.bornagainToken}`].includes(cookie())) setCookie("open");
  };
  const first = !window.bornagainToken;
  window.bornagainToken = token;
  arrive();
  if (!first) return;
  addEventListener("pageshow", arrive);
  addEventListener("pagehide", () => {
    sessionStorage.setItem(`${name}-left`, "yes");
    setCookie(window.bornagainToken);
  });
}
