import { defineText } from "@/i18n";

export const useText = defineText({
  giveTitle: ["1. Give Hearth a secure address", "1. 为 Hearth 配置安全地址", "1. 為 Hearth 設定安全網址"],
  giveLead: [
    "A phone installs an app only from an HTTPS address. Pick one way.",
    "手机只能从 HTTPS 地址安装应用。请任选一种方式。",
    "手機只能從 HTTPS 網址安裝應用程式。請任選一種方式。",
  ],
  way: ["Way", "方式", "方式"],
  tailscale: ["Tailscale", "Tailscale", "Tailscale"],
  tailscaleHow: [
    "The simplest, and private: only your own devices can reach Hearth. Install Tailscale on this machine and on your phone, then run this here. It prints your address.",
    "最简单也最私密：只有你自己的设备能访问 Hearth。在这台机器和手机上安装 Tailscale，然后在这里运行下面的命令，它会显示你的地址。",
    "最簡單也最私密：只有你自己的裝置能連上 Hearth。在這台機器和手機上安裝 Tailscale，然後在這裡執行下列指令，它會顯示你的網址。",
  ],
  proxy: ["A proxy", "反向代理", "反向代理"],
  proxyHow: [
    "If you already run a web server, have it pass a host name to Hearth, with buffering off. With Caddy, which also gets the certificate:",
    "如果你已经有 Web 服务器，让它把一个域名转发给 Hearth，并关闭缓冲。以 Caddy 为例（它还会自动申请证书）：",
    "如果你已經有網頁伺服器，讓它把一個網域轉送給 Hearth，並關閉緩衝。以 Caddy 為例（它還會自動申請憑證）：",
  ],
  acme: ["Built in", "内置 HTTPS", "內建 HTTPS"],
  acmeHow: [
    "If you own a domain name, Hearth can get its own certificate. Point the name at your home, forward port 443 to this machine, and enter the address below. Your login page will be open to the internet.",
    "如果你有自己的域名，Hearth 可以自行申请证书。把域名指向你家的网络，将 443 端口转发到这台机器，并在下方填写地址。登录页面将对互联网开放。",
    "如果你有自己的網域，Hearth 可以自行申請憑證。把網域指向你家的網路，將 443 連接埠轉送到這台機器，並在下方填寫網址。登入頁面將對網際網路開放。",
  ],
  serve: ["Serve HTTPS", "启用 HTTPS", "啟用 HTTPS"],
  serveWhy: [
    "This accepts the terms of the certificate authority, by default Let’s Encrypt.",
    "开启即表示接受证书颁发机构（默认为 Let’s Encrypt）的条款。",
    "開啟即表示接受憑證機構（預設為 Let’s Encrypt）的條款。",
  ],
  starting: ["Getting a certificate…", "正在申请证书…", "正在申請憑證…"],
  ready: [
    "Hearth has a certificate, and renews it by itself.",
    "Hearth 已获得证书，并会自动续期。",
    "Hearth 已取得憑證，並會自動續期。",
  ],
  failed: ["Hearth got no certificate.", "Hearth 未能获得证书。", "Hearth 未能取得憑證。"],
  test: ["Test the address", "测试地址", "測試網址"],
  proxies: ["The proxy’s IP address", "代理的 IP 地址", "代理的 IP 位址"],
  proxiesWhy: [
    "So that wrong passwords count against the visitor, not the proxy.",
    "这样密码错误会记在访问者而不是代理头上。",
    "這樣密碼錯誤會記在訪客而不是代理身上。",
  ],
  tellTitle: ["2. Tell Hearth the address", "2. 把地址告诉 Hearth", "2. 把網址告訴 Hearth"],
  address: ["Public address", "公开地址", "公開網址"],
  addressWhy: ["Links and webhooks use it too.", "链接和 Webhook 也会使用它。", "連結和 Webhook 也會使用它。"],
  scanTitle: ["3. Open it on your phone", "3. 在手机上打开", "3. 在手機上開啟"],
  noAddress: ["The code appears once there is an address.", "填好地址后，这里会显示二维码。", "填好網址後，這裡會顯示 QR 碼。"],
  code: (address: string) => [`QR code of ${address}`, `${address} 的二维码`, `${address} 的 QR 碼`],
  scan: [
    "Point your phone’s camera at the code, and log in.",
    "用手机相机扫描二维码，然后登录。",
    "用手機相機掃描 QR 碼，然後登入。",
  ],
  install: [
    "To keep it as an app: on an iPhone, Share, then Add to Home Screen; on Android, the menu, then Install app.",
    "如需安装为应用：iPhone 上点“共享”，再点“添加到主屏幕”；Android 上打开菜单，点“安装应用”。",
    "如需安裝為應用程式：iPhone 上點「分享」，再點「加入主畫面」；Android 上開啟選單，點「安裝應用程式」。",
  ],
});
