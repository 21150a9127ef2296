/* Linkage of the public API. */
#ifndef HPGC_EXPORT_H
#define HPGC_EXPORT_H

#define HPGC_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define HPGC_BEGIN_DECLS extern "C" {
#define HPGC_END_DECLS   }
#else
#define HPGC_BEGIN_DECLS
#define HPGC_END_DECLS
#endif

#endif
