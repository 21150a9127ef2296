/* The table of commands. */
#include "cli/command.h"

extern const command CUT_COMMAND;
extern const command LABEL_COMMAND;
extern const command STEREO_COMMAND;
extern const command PROFILE_COMMAND;
extern const command SEGMENT_COMMAND;
extern const command DENOISE_COMMAND;
extern const command DISTANCE_COMMAND;
extern const command MATCH_COMMAND;
extern const command POSE_COMMAND;
extern const command CONVERT_COMMAND;

const command *const COMMANDS[] = {
    &CUT_COMMAND,
    &LABEL_COMMAND,
    &STEREO_COMMAND,
    &PROFILE_COMMAND,
    &SEGMENT_COMMAND,
    &DENOISE_COMMAND,
    &DISTANCE_COMMAND,
    &MATCH_COMMAND,
    &POSE_COMMAND,
    &CONVERT_COMMAND,
    NULL,
};
