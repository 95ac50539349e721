"""Spanish."""

from gate_ledger.languages.language import Language

SPANISH = Language(
    verdict_label={"veredicto": "veredicto: aprobado"},
    rejects={"rechazado": "rechazado por falta de pruebas"},
    approves={"aprobado": "aprobado sin cambios"},
    assents={r"(?:sí|vale|dale|perfecto|de acuerdo|aprobado|por favor)\b": "de acuerdo"},
    goes_ahead={
        r"(?:adelante|contin[uú]a|procede|hazlo|implem[eé]ntalo|implementa el plan)\b": "adelante"
    },
    but={r"\b(?:pero|excepto|en vez de|en lugar de)\b": "adelante, pero sin otra tabla"},
    failure={r"\bfall[aoó]": "el fallo"},
    excuses={"preexistente|no (?:está )?relacionad": "es un fallo preexistente"},
)
