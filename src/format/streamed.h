// For readers whose samples stay in the file until they are wanted.
#ifndef MK_FORMAT_STREAMED_H
#define MK_FORMAT_STREAMED_H

#include "base/ranged_file.h"
#include "format/format.h"

// The request's file or a copy of its contents, with one reference. The default limit on a file's size is
// there to spare memory, so it does not apply; one that the user has set does.
mk_ranged_file *mk_open_streamed(mk_job *job, const mk_read_request *request);

#endif
