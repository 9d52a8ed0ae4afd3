"""The names of topics, services and actions. All are relative to the stack's namespace."""

# For users.
INSTRUCTION = "instruction"
INSTRUCTION_RESULT = "instruction_result"
FOLLOW_INSTRUCTION = "follow_instruction"
STATE = "state"
GRAPH = "graph"
OBSERVATION = "observation"
START = "start"
STOP = "stop"

# Between the nodes.
PREPARATION = "preparation"
MOTION_PERMIT = "motion_permit"
OBSERVE = "observe"
SURVEY = "survey"
RECALL = "recall"
GET_SITE = "get_site"
STORE_ADAPTATION = "store_adaptation"

# The robot's own, in a namespace that keeps a simulator's apart from any real base's.
_ROBOT = "sim"
LOCATE = f"{_ROBOT}/locate"
MOVE_TO = f"{_ROBOT}/move_to"
CAMERA = f"{_ROBOT}/camera/image_raw"
STORED_OBSERVE = f"{_ROBOT}/observe"
RESET = f"{_ROBOT}/reset"
