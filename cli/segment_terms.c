/* The options that say what a segmentation costs, which hpgc-mpi has too. */
#include <hpgc/segment.h>

#include "cli/settings.h"

const setting TERM_OPTIONS[] = {
    {"regional", 0, "NAME", parse_choice, offsetof(hpgc_segmenter, regional),
     "what cut learns from the seeds: histograms (default),\nmixtures, textons or none",
     hpgc_regional_name},
    {"boundary", 0, "NAME", parse_choice, offsetof(hpgc_segmenter, boundary),
     "contrast (default) or constant", hpgc_boundary_name},
    {"neighbours", 0, "N", parse_count, offsetof(hpgc_segmenter, neighbours),
     "4 or 8; in a volume 6 or 26"},
    {"smoothness", 0, "W", parse_positive, offsetof(hpgc_segmenter, smoothness),
     "the cost of a pixel's length of boundary"},
    {"sigma", 0, "S", parse_positive, offsetof(hpgc_segmenter, sigma),
     "the contrast from which boundaries are cheap"},
    {"flux", 0, "W", parse_real, offsetof(hpgc_segmenter, flux),
     "keeps thin bright objects; if negative, dark ones"},
    {NULL},
};
