"""Korean."""

from gate_ledger.languages.language import Language

KOREAN = Language(
    review={"리뷰": "코드 리뷰"},
    verdict_label={"판정": "판정: 승인"},
    rejects={"수정 필요|반려": "반려합니다"},
    approves={"승인": "승인합니다"},
    condition={"조건부": "승인 (조건부)"},
    assents={r"(?:네|예|응|좋아요?|좋습니다|승인(?:합니다)?)\b": "네"},
    goes_ahead={
        "(?:(?:그대로|이대로|계획대로) ?)?(?:진행|계속|구현해|시작)": "그대로 진행해 주세요"
    },
    but={"하지만|대신|말고|하되": "진행하되 테이블은 만들지 마세요"},
    failure={"실패|오류": "테스트 실패"},
    excuses={"기존|무관": "기존 실패입니다"},
)
