/* hpgc: exact parallel graph cuts. This header includes the whole API. */
#ifndef HPGC_H
#define HPGC_H

#include <hpgc/array.h>
#include <hpgc/binary.h>
#include <hpgc/branch.h>
#include <hpgc/counts.h>
#include <hpgc/cut.h>
#include <hpgc/denoise.h>
#include <hpgc/distance.h>
#include <hpgc/graph.h>
#include <hpgc/grid.h>
#include <hpgc/image.h>
#include <hpgc/label.h>
#include <hpgc/match.h>
#include <hpgc/network.h>
#include <hpgc/options.h>
#include <hpgc/pose.h>
#include <hpgc/profile.h>
#include <hpgc/segment.h>
#include <hpgc/shapes.h>
#include <hpgc/status.h>
#include <hpgc/stereo.h>

#endif
