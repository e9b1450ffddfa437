document.querySelector("code").textContent = location.pathname;
document.querySelector("h1").textContent = await (await fetch("/api/greeting")).text();
