# One server, with TLS from its own CA. No Docker engine has run this file; see docs/deploy.md.
services:
  server:
    build: .
    restart: unless-stopped
    init: true
    # Requests in flight get 10 s to finish.
    stop_grace_period: 20s
    environment:
      GONGGONG_PUBLIC_URL: ${GONGGONG_PUBLIC_URL:?Set it to the address that your team uses, such as https://chat.example.com:7420}
      GONGGONG_PREVIEW_PORTS: 7500-7519
    ports:
      - "7420:7420"
      - "7500-7519:7500-7519"
    volumes:
      - data:/data

volumes:
  data:
