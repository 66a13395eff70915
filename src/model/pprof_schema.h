/* The field numbers of pprof's profile.proto, for its reader and its writer.
 * https://github.com/google/pprof/blob/main/proto/profile.proto */
#ifndef PG_MODEL_PPROF_SCHEMA_H
#define PG_MODEL_PPROF_SCHEMA_H

enum {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE,
    PPROF_MAPPING,
    PPROF_LOCATION,
    PPROF_FUNCTION,
    PPROF_STRING,
    PPROF_DROP_FRAMES,
    PPROF_KEEP_FRAMES,
    PPROF_TIME,
    PPROF_DURATION,
    PPROF_PERIOD_TYPE,
    PPROF_PERIOD,
    PPROF_COMMENT,
    PPROF_DEFAULT_TYPE,
    PPROF_DOC_URL,
    PPROF_FIELDS,
};

/* Mappings, locations and functions all start with their id. */
enum { PPROF_ID = 1 };
enum { PPROF_TYPE_NAME = 1, PPROF_TYPE_UNIT };
enum { PPROF_SAMPLE_LOCATION = 1, PPROF_SAMPLE_VALUE, PPROF_SAMPLE_LABEL };
enum { PPROF_LABEL_KEY = 1, PPROF_LABEL_TEXT, PPROF_LABEL_NUMBER, PPROF_LABEL_UNIT };
enum { PPROF_MAPPING_FILE = 5, PPROF_MAPPING_BUILD_ID, PPROF_MAPPING_HAS_FUNCTIONS };
enum { PPROF_LOCATION_MAPPING = 2, PPROF_LOCATION_ADDRESS, PPROF_LOCATION_LINE };
enum { PPROF_LINE_FUNCTION = 1, PPROF_LINE_NUMBER };
enum { PPROF_FUNCTION_NAME = 2, PPROF_FUNCTION_SYSTEM_NAME, PPROF_FUNCTION_FILE, PPROF_FUNCTION_START_LINE };

/* Values are integers, so profgate writes fractions in a unit such as "samples/1e6". This goes before the 6. */
#define PPROF_FRACTION_MARK "/1e"

#endif
