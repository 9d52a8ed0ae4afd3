# How an instruction ended.
uint16 NONE=0
# Refusals: the robot did not move, and the instruction is not queued.
uint16 NOT_READY=1
uint16 BUSY=2
uint16 INVALID=3
uint16 REPEATED=4
# Refused or cut short.
uint16 HALTED=5
uint16 FAULT=6
# Cut short.
uint16 CANCELED=7
uint16 MOVE_LIMIT=8
uint16 BLOCKED=9

std_msgs/Header header
string instruction
uint16 error_code
string error_msg
# The viewpoints driven through, the start included, and their length in metres.
Viewpoint[] route
float64 distance
