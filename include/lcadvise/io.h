/** What users already have, read from bytes in memory. A build --without-io lacks these.
 *
 * Text may be UTF-8, or UTF-16 with a byte-order mark, with any line ends.
 */
#ifndef LCADVISE_IO_H
#define LCADVISE_IO_H

#include <lcadvise/io/app.h>
#include <lcadvise/io/code.h>
#include <lcadvise/io/devices.h>
#include <lcadvise/io/gate.h>
#include <lcadvise/io/kernels.h>

#endif
