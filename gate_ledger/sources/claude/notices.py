"""What Claude Code prints in place of an answer when a call or a subagent fails."""

from gate_ledger.text.patterns import Phrases

# Each opens the message, in any letter case.
FAILURE_NOTICES: Phrases = {
    r"api error(?:[:(]| \(| \d)": "API Error: 529 Overloaded",
    "<tool_use_error>": "<tool_use_error>No such tool available</tool_use_error>",
    "mcp error": "MCP error -32001: Request timed out",
    "request timed out": "Request timed out",
    "prompt is too long": "Prompt is too long",
    "credit balance is too low": "Credit balance is too low",
    "invalid api key": "Invalid API key · Please run /login",
    "not logged in ·": "Not logged in · Please run /login",
    "please run /login": "Please run /login · API Error: 401",
    "oauth token (?:has expired|revoked)": "OAuth token revoked · Please run /login",
    "failed to authenticate[.:]": "Failed to authenticate. API Error: 401",
    "there's an issue with the selected model": "There's an issue with the selected model (x)",
    "(?:5-hour|session|weekly|opus weekly) limit reached": "5-hour limit reached ∙ resets 2am",
    "you(?:'ve|’ve| have) (?:hit|reached|exceeded) your": "You've hit your limit · resets 3pm",
    "you're out of": "You're out of extra usage",
    "(?:claude (?:ai )?)?usage limit reached": "Claude AI usage limit reached",
    "agent type '.{1,80}' not found": "Agent type 'critic' not found",
}
