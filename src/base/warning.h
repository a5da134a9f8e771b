// Warnings that need more than mk_warn (job.h) gives, and the folding of repeats.
//
// A job remembers what it has warned of. The first warning of a thing goes to the caller at once, so that it
// is seen before any long work; later ones are only counted, and the counts go out when the job ends.
#ifndef MK_BASE_WARNING_H
#define MK_BASE_WARNING_H

#include "base/job.h"

// For what came from `file`, whichever the job is on now. NULL means the job's.
MK_PRINTF(4) void mk_warn_in(mk_job *job, const char *code, const char *file, const char *format, ...);

// For a thing that many files or places may lead to, such as an absent texture. Warnings with one code and
// `subject` are repeats of the first, whatever they say.
MK_PRINTF(4) void mk_warn_about(mk_job *job, const char *code, const char *subject, const char *format, ...);
// An earlier call has warned about `subject`, so this one will not.
void mk_silence_subject(mk_job *job, const char *code, const char *subject);

// For mk_job_end: reports the counts of repeats, and frees what was remembered.
void mk_end_warnings(mk_job *job);

#endif
