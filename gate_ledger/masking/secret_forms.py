"""Secrets that are known by their own shape, or by the command or format around them."""

from typing import NamedTuple


class Form(NamedTuple):
    openings: tuple[str, ...]
    rest: str  # the pattern of what follows an opening
    example: str  # § stands for 40 letters and digits, so that no scanner takes this for a leak


_MIXED = r"(?=[\w-]{0,40}[0-9])(?=[\w-]{0,40}[A-Z]|[\w-]{0,20}[0-9a-f]{20})"
_UNBROKEN = r"(?=[\w-]{0,40}[A-Za-z0-9]{16})"
# After a prefix that ordinary names have too, the rest must not read as words.
_RANDOM = rf"{_MIXED}{_UNBROKEN}[\w-]{{20,}}"

# A token is masked whole. It must start a word, and its opening must match in letter case.
TOKENS = [
    Form(("sk-",), r"(?=[\w-]{0,40}[0-9A-Z])[\w-]{20,}", "sk-ant-api03-§"),  # Anthropic, OpenAI
    # Groq, xAI, Perplexity, Replicate, NVIDIA, Cerebras, Fireworks, Together, ElevenLabs
    Form(
        ("gsk_", "xai-", "pplx-", "r8_", "nvapi-", "csk-", "fw_", "tgp_v1_", "sk_"),
        _RANDOM,
        "gsk_§",
    ),
    # Hugging Face, LangSmith, Pinecone, Tavily, Jina, Firecrawl, Weights & Biases
    Form(("hf_", "lsv2_", "pcsk_", "tvly-", "jina_", "fc-", "wandb_v1_"), _RANDOM, "hf_§"),
    Form(
        ("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"\w{16,}", "whsec_§"
    ),  # Stripe
    # Shopify, Square
    Form(("shpat_", "shpss_", "shpca_", "shppa_", "sq0atp-", "sq0csp-"), r"[\w-]{20,}", "shpat_§"),
    Form(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}", "ghp_§"),  # GitHub
    # GitLab
    Form(
        ("glpat-", "glrt-", "gldt-", "glptt-", "glcbt-", "gloas-"),
        r"[\w-]{20,}(?:\.\w{2}\.\w+)?",
        "glrt-§",
    ),
    Form(
        ("xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"),
        r"[\w-]{10,}",
        "xoxb-§",
    ),  # Slack
    Form(
        ("hooks.slack.com/",),
        r"(?:services|workflows|triggers)/[\w/]{20,}",
        "hooks.slack.com/services/§",
    ),
    Form(("AKIA", "ASIA"), r"[0-9A-Z]{16,}", "AKIA" + "A1" * 8),  # AWS
    Form(("AIza", "ya29.", "GOCSPX-", "1//0"), r"(?:c\.)?[\w-]{20,}", "GOCSPX-§"),  # Google
    # DigitalOcean, Supabase, Netlify, Render, Vercel, Heroku, Fly
    Form(
        (
            "dop_v1_",
            "doo_v1_",
            "dor_v1_",
            "sbp_",
            "sb_secret_",
            "nfp_",
            "rnd_",
            "vcp_",
            "HRKU-",
            "fo1_",
        ),
        _RANDOM,
        "sbp_§",
    ),
    Form(("fm1r_", "fm2_"), r"[\w+/=]{30,}", "fm2_§"),  # Fly
    # PlanetScale, Neon, Databricks, Tailscale, Pulumi
    Form(("pscale_", "napi_", "dapi", "tskey-", "pul-"), _RANDOM, "pscale_tkn_§"),
    # Vault, Doppler, 1Password, age, Terraform Cloud
    Form(
        ("hvs.", "hvb.", "hvr.", "dp.pt.", "dp.sa.", "ops_eyJ", "AGE-SECRET-KEY-1", "atlasv1."),
        _RANDOM,
        "hvs.§",
    ),
    Form(("dp.st.",), r"(?:[\w-]{1,35}\.)?\w{20,}", "dp.st.dev.§"),  # Doppler
    # npm, RubyGems, Docker, JFrog, CircleCI, Buildkite, Sonar
    Form(
        ("npm_", "rubygems_", "dckr_pat_", "AKCp", "CCIPAT_", "bkua_", "sqp_", "squ_", "sqa_"),
        _RANDOM,
        "npm_§",
    ),
    Form(("pypi-AgE",), r"[\w-]{30,}", "pypi-AgE§"),
    # Linear, Notion, Figma, Postman, HubSpot, Contentful
    Form(
        ("lin_api_", "ntn_", "secret_", "figd_", "PMAK-", "pat-na1-", "pat-eu1-", "CFPAT-"),
        _RANDOM,
        "ntn_§",
    ),
    Form(("ATATT", "ATCTT", "ATBB"), r"[\w=-]{20,}", "ATATT§"),  # Atlassian
    # Sentry, Grafana, New Relic, PostHog
    Form(
        ("sntrys_", "sntryu_", "glsa_", "glc_", "NRAK-", "phx_"),
        rf"{_MIXED}[\w+/=-]{{20,}}",
        "glsa_§",
    ),
    Form(("SG.",), r"[\w-]{16,}+\.[\w-]{16,}", "SG.§.§"),  # SendGrid
    Form(("xkeysib-",), r"[\w-]{20,}", "xkeysib-§"),  # Brevo
    Form(("re_",), rf"{_MIXED}(?:[A-Za-z0-9]{{8}}_)?[A-Za-z0-9]{{20,}}", "re_§"),  # Resend
    Form(("key-",), r"[0-9a-f]{32}\b", "key-" + "0f" * 16),  # Mailgun
    Form(
        ("eyJ",), r"(?<![A-Za-z_-][_-]eyJ)[\w-]{8,8000}+\.[\w-]{8,}+\.[\w-]*", "eyJ§.§.§"
    ),  # JSON web token
    # A key that was cut off has no END line, so the body is matched by its alphabet.
    Form(
        ("-----BEGIN ",),
        r"[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?>(?:\s*+(?:[\w+/=:,.\\→]|-(?!-)))*)"
        r"(?:\s*+-----END [A-Z ]{0,40}-----)?",
        "-----BEGIN " + "PRIVATE KEY-----\n§",
    ),
    Form(("LS0tLS1CRUdJTi",), r"[\w+/=]{40,}", "LS0tLS1CRUdJTi§"),  # the same, in base64
]

_QUOTE = r"""(?:\\{0,3}["'])"""
_WORD = (  # one word of a shell command, with or without quotes
    r"""(?:\\{0,3}"((?>(?:[^"\n\\]|\\++(?!")){1,2000}))\\{0,3}"|'([^'\n]{1,2000}+)'"""
    r"""|([^\s"'`\\;&|<>()\[-][^\s"'`\\;&|<>()]{0,2000}+))"""
)
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n|(?<=\\\r)\n){0,300}?"
_CLI_STORES = r"(?:secrets? (?:put|set|create|add|versions add)|env[ :](?:add|set|create|update))"
_READS_SECRET = (
    rf"(?:{_CLI_STORES}\b|--(?:password|token)-stdin|--with-(?:token|api-key)|--passphrase-fd"
    r"|sudo -k?S\b|chpasswd|passwd --stdin|(?:vault|docker|podman) login|pass insert"
    r"|secret-tool store|keyring set)"
)

# After these, in any letter case, only the last group that matches is masked.
CONTEXTS = [
    # Addresses
    Form(("://",), r"""[^\s:/"'\[]{0,100}+:([^\s/"']{1,200})@""", "postgres://app:§@db.test"),
    Form(
        ("://",),
        r"""[\w.-]{0,60}+:(?!\d+[/?#]|\[)([^\s"'@]{1,100})@[\w-]+[.:/]""",
        "amqp://app:§@mq.test",
    ),
    Form(("://",), r"(?=[A-Za-z_-]{0,40}\d)([\w-]{20,200}+)@", "https://§@git.test/shop"),
    Form(("jdbc:oracle:",), r"\w{1,8}:\w{1,60}/([^\s@]{1,100})@", "jdbc:oracle:thin:app/§@db"),
    Form(("/api/webhooks/",), r"\d{5,30}/([\w-]{16,})", "discord.com/api/webhooks/123456/§"),
    Form(("/bot",), r"\d{5,12}:([\w-]{16,})", "api.telegram.org/bot123456:§/getMe"),
    Form(
        ("sig=", "signature=", "session=", "sessionid=", "sessid=", "sid="),
        r"(?=[A-Za-z%+/_.-]{0,40}\d)(?![0-9a-f]{8}-)([\w%+/=.-]{16,})",
        "files.test/a?sv=1&sig=§",
    ),
    # Headers
    Form(("bearer ",), r"(?=[A-Za-z._~+/=|-]{0,60}\d)([\w.~+/=|-]{16,})", "Bearer §"),
    Form(
        ("authorization",),
        rf"{_QUOTE}?\]?(?: ?[:=,]| =>)? ?{_QUOTE}?"
        r"(?i:basic|bearer|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm) "
        r"""(?![a-z]{1,15}[\s.,`]|[A-Z_]{1,40}\b|(?i:token|your|auth))([\w.~+/=:|-]{6,})""",
        "Authorization: Token §",
    ),
    Form(
        ("cookie",),
        rf"""{_QUOTE}?(?:: ?| ){_QUOTE}?[\w.-]{{1,60}}+="""
        r"""((?>(?:[^\s"'`\\;]++|; ?(?=[\w.-]{1,60}=)"""
        r"(?!(?i:path|domain|expires|max-age|samesite)=))+))",
        "Set-Cookie: id=§; Path=/",
    ),
    # Commands
    Form(
        (" -u", " --user", " --proxy-user", " --auth", "http -a"),
        rf"""[ =]?{_QUOTE}?(?!\d+:)(?P<user>[\w.@+${{}}-]{{1,100}}+):"""
        r"""(?!//|(?P=user)\s)([^\s"'`\\]{3,200})""",
        "curl -u admin:§ https://shop.test",
    ),
    Form(
        ("curl",),
        rf"""{_SAME_COMMAND} -u {_QUOTE}?([\w-]{{16,200}}+):[\s"']""",
        "curl -u §: shop.test",
    ),
    Form(
        ("curl",),
        rf"""{_SAME_COMMAND} -b {_QUOTE}?[\w.-]{{1,60}}=([^\s"'\\]+)""",
        "curl -b id=§ shop.test",
    ),
    Form(
        ("mysql", "mariadb", "7z "),
        rf"{_SAME_COMMAND} -p(?![\d:]{{4,11}}\s|(?:rint0?|rune|ath|erm)\b){_WORD}",
        "mysql -u root -p§ shop",
    ),
    Form(("sshpass",), rf" -p ?{_WORD}", "sshpass -p § ssh shop"),
    Form(
        (
            " login ",
            "mongo ",
            "mongosh ",
            "mongodump ",
            "mongorestore ",
            "mosquitto_",
            "unlock-keychain ",
        ),
        rf"{_SAME_COMMAND}(?<= )-p {_WORD}",
        "docker login -u me -p § registry.test",
    ),
    Form(
        ("redis-cli ", "valkey-cli "),
        rf"{_SAME_COMMAND}(?<= )(?:-a|AUTH) {_WORD}",
        "redis-cli -a § ping",
    ),
    Form(("sqlcmd ", "zip "), rf"{_SAME_COMMAND}(?<= )-P ?{_WORD}", "sqlcmd -U sa -P §"),
    Form(
        ("ldapsearch ", "ldapadd ", "ldapmodify ", "-generic-password "),
        rf"{_SAME_COMMAND}(?<= )-w {_WORD}",
        "ldapsearch -w §",
    ),
    Form(("ssh-keygen ",), rf"{_SAME_COMMAND}(?<= )-[NP] {_WORD}", "ssh-keygen -N § -f id"),
    Form(("openssl ",), rf"{_SAME_COMMAND} (?:-k |pass:){_WORD}", "openssl enc -pass pass:§"),
    Form(
        ("htpasswd ",),
        rf"(?=-\w{{0,4}}b)-(?:\w{{0,4}}n\w{{0,4}}+|\w{{1,5}} \S{{1,100}}) \S{{1,100}} {_WORD}",
        "htpasswd -b users me §",
    ),
    Form(("smbclient",), rf"{_SAME_COMMAND} -U ?[\w.\\/-]{{1,60}}%{_WORD}", "smbclient -U me%§"),
    Form(("convertto-securestring ",), rf"(?:-String )?{_WORD}", "ConvertTo-SecureString '§'"),
    Form(("vault login ",), rf"(?!\w+=){_WORD}", "vault login §"),
    Form(
        (
            "secret set ",
            "secrets set ",
            "secret create ",
            "secrets create ",
            "secretsmanager ",
            "put-parameter ",
        ),
        rf"{_SAME_COMMAND}(?<= )(?:--body|-b|--value|--secret-string)[ =]{_WORD}",
        "gh secret set DEPLOY --body §",
    ),
    Form(
        ("secrets set ", "--from-literal"), rf"=?[\w.-]{{1,80}}={_WORD}", "fly secrets set DEPLOY=§"
    ),
    # Standard input
    Form(
        ("echo ", "printf "),
        rf"(?:-[ne]{{1,2}} |{_QUOTE}?%s(?:\\{{1,2}}n)?{_QUOTE}? )?{_WORD}"
        rf"[ \\\n]{{0,8}}\|\s{{0,8}}{_SAME_COMMAND}{_READS_SECRET}",
        "printf '§' | npx wrangler secret put DEPLOY",
    ),
    Form(
        ("echo ", "printf "),
        rf"""(?:-n )?{_QUOTE}?[\w.@-]{{1,60}}:([^\s"'\\]{{1,200}}){_QUOTE}? ?\| ?base64""",
        "echo -n me:§ | base64",
    ),
    Form(
        (
            "secret put ",
            "secret set ",
            "secret create ",
            "secrets create ",
            "env add ",
            "-stdin",
            "--with-token",
            "sudo -s ",
            "chpasswd",
        ),
        rf"{_SAME_COMMAND}<<(?:< ?{_WORD}|-? ?{_QUOTE}?\w{{1,20}}{_QUOTE}?"
        r"(?:\r?\n|\\n)([^\r\n\\]+))",
        "gh auth login --with-token <<< §",
    ),
    # Files and languages
    Form(
        ("machine ", "default login "),
        r"(?:\S{1,100}\s{1,12}(?:\d{1,6}(?:\t|→)\s{0,8})?){1,3}"
        r"password[ \t]+([^\s\\]+)(?=[ \t\r]*(?:\n|\\[rn]|$|login|machine))",
        "machine shop.test login me password §",
    ),
    Form(  # how Claude Code repeats a bare value that it failed to replace
        ("string: ",),
        r"(?<=[\nn]String: )(?=\S{0,40}(?:[A-Za-z]\d|\d[A-Za-z]))"
        r"([\w+/@!$%^&*#-]{6,200}+=*)(?=$|<|\\n)",
        "String to replace not found in file.\nString: §",
    ),
    Form((":5432:",), r"[\w*-]{1,63}:[\w.*-]{1,63}:([^\s\"'\\]+)", "db.test:5432:shop:app:§"),
    Form(
        ("identified ",),
        r"(?i:(?:with \w{1,40} )?by) \\?['\"]([^'\"\n\\]{1,200})",
        "CREATE USER app IDENTIFIED BY '§'",
    ),
    Form(("requirepass ", "masterauth "), _WORD, "requirepass §"),
    Form(
        ("auth=(", "auth = (", "basicauth(", "digestauth(", "credential(", ".login("),
        rf"""[^,()\n]{{1,100}}, ?{_QUOTE}([^"'\n\\]{{1,200}})""",
        "get(url, auth=('me', '§'))",
    ),
    Form(("$2a$", "$2b$", "$2y$"), r"\d\d\$([\w./]{20,})", "me:$2b$12$§"),
]
