// A small humanoid as BVH text, which takes a few short steps.
#ifndef MK_TESTS_BIPED_H
#define MK_TESTS_BIPED_H

#define BIPED_JOINT(name, offset, inside) "JOINT " name " { OFFSET " offset " " inside "}\n"
#define BIPED_LEG(side, x, knee)                                                                             \
    BIPED_JOINT(                                                                                             \
        side "UpLeg", x " 0 0 CHANNELS 1 Xrotation",                                                         \
        BIPED_JOINT(side "Leg", "0 " knee " .05",                                                            \
                    BIPED_JOINT(side "Foot", "0 -.4 -.05", BIPED_JOINT(side "Toe", "0 -.1 .1", ""))))
#define BIPED_ARM(side, x)                                                                                   \
    BIPED_JOINT(side "Arm", x " .4 0",                                                                       \
                BIPED_JOINT(side "ForeArm", x " 0 0", BIPED_JOINT(side "Hand", x " 0 0", "")))

// clang-format off
#define BIPED(knee)                                                                                          \
    "HIERARCHY ROOT Hips { OFFSET 0 1 0 CHANNELS 1 Zposition\n"                                              \
    BIPED_LEG("Left", ".1", knee) BIPED_LEG("Right", "-.1", knee)                                            \
    BIPED_JOINT("Spine", "0 .1 0",                                                                           \
                BIPED_JOINT("Head", "0 .5 0", "") BIPED_ARM("Left", ".2") BIPED_ARM("Right", "-.2"))         \
    "} MOTION Frames: 4 Frame Time: .1\n0 -5 5\n.07 0 0\n.14 5 -5\n.21 0 0\n"
// clang-format on

#endif
