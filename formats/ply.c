#include "formats/ply.h"

#include <inttypes.h>
#include <math.h>

#include "formats/output.h"

static bool is_finite(const float point[3])
{
    return isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]);
}

static hpgc_status write_cloud(FILE *stream, const void *content)
{
    const point_cloud *cloud = content;
    int64_t finite = 0;
    for (int64_t i = 0; i < cloud->count; i++)
        finite += is_finite(cloud->points + 3 * i);
    fprintf(stream,
            "ply\nformat binary_%s_endian 1.0\nelement vertex %" PRId64 "\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
            __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big", finite);
    for (int64_t i = 0; i < cloud->count; i++)
        if (is_finite(cloud->points + 3 * i)) {
            fwrite_unlocked(cloud->points + 3 * i, sizeof(float), 3, stream);
            fwrite_unlocked(cloud->colours + 3 * i, 1, 3, stream);
        }
    return HPGC_OK;
}

hpgc_status hpgc_write_ply(const char *path, const point_cloud *cloud)
{
    return hpgc_write_file(path, write_cloud, cloud);
}
