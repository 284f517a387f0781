// Tabs share their cookies, so each writes its own token again just before it is reloaded.
function leaveToken(name, token) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  const first = !window.leaveToken;
  window.leaveToken = () => {
    document.cookie = `${name}=${token}; Path=/; SameSite=Strict${secure}`;
  };
  window.leaveToken();
  if (first) {
    for (const event of ["focus", "pagehide"]) addEventListener(event, () => window.leaveToken());
  }
}
