# How an instruction ended.
uint16 NONE=0
# Refusals: the robot did not move, and the instruction is not queued.
uint16 NOT_READY=1
uint16 BUSY=2
uint16 INVALID=3
uint16 REPEATED=4
uint16 NO_ROUTE=10
uint16 AMBIGUOUS=11
# Refused or cut short.
uint16 HALTED=5
uint16 FAULT=6
uint16 BATTERY=13
# Cut short.
uint16 CANCELED=7
uint16 MOVE_LIMIT=8
uint16 BLOCKED=9
uint16 UNANSWERED=12

std_msgs/Header header
string instruction
uint16 error_code
string error_msg
# The viewpoints driven through, the start included, and their length in metres.
Viewpoint[] route
float64 distance
# How sure the robot was of its route before it set off, from 0 to 1.
float64 confidence
# Where it last knew itself to be, if there is a route.
geometry_msgs/Pose pose
# The steps in words, with what each phrase matched; then any chore that the robot cannot do, and what it left out.
string[] understood
# With AMBIGUOUS: the next instruction may pick one, as "the second one" or "the one by the lab" does.
Choice[] choices
# How many steps the errand has, and how many of them are done.
uint32 steps
uint32 steps_done
