/* The fake driver's streams, capture and events. */
#include "fake.h"

#include <stdlib.h>

enum { STREAM_PER_THREAD = 2, RELAXED = 2, MOST_EVENTS = 1 << 14 };

typedef struct fake_event {
    unsigned long long context_id;
    fake_context *context;
    _Atomic(fake_stream *) stream;
    atomic_ullong ns;
} fake_event;

static fake_event events[MOST_EVENTS];
static _Thread_local int capture_mode;

static bool is_default(const fake_stream *stream)
{
    return (uintptr_t)stream <= STREAM_PER_THREAD;
}

fake_stream *fake_stream_of(fake_stream *stream)
{
    return is_default(stream) ? &fake.default_stream[fake_current->gpu] : stream;
}

static int context_of(fake_stream *stream, fake_context **context)
{
    if (is_default(stream) && fake.capture) {
        FAKE_ADD(fake.broken_captures, 1);
        return FAKE_CAPTURE_IMPLICIT;
    }
    *context = is_default(stream) ? fake_current : stream->context;
    return *context ? 0 : FAKE_BAD_HANDLE;
}

int cuStreamGetCtx(fake_stream *stream, fake_context **context)
{
    int error = context_of(stream, context);
    bool refuses_green = fake.driver_version >= 12050 && fake.driver_version < 13000;
    return !error && refuses_green && (*context)->green_sms ? FAKE_NOT_SUPPORTED : error;
}

int cuStreamGetCtx_v2(fake_stream *stream, fake_context **context, fake_green *green)
{
    int error = context_of(stream, context);
    *green = !error && (*context)->green_sms ? &(*context)->green_sms : NULL;
    if (*green)
        *context = fake_open(&fake.primary[(*context)->gpu]);
    return error;
}

int cuStreamIsCapturing(fake_stream *stream, int *status)
{
    *status = fake_stream_of(stream)->capturing;
    return is_default(stream) && fake.capture ? FAKE_CAPTURE_IMPLICIT : 0;
}

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    int before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return 0;
}

int cuLaunchHostFunc(fake_stream *stream, void (*function)(void *), void *data)
{
    if (fake_stream_of(stream)->capturing || (is_default(stream) && fake.capture))
        FAKE_ADD(fake.broken_captures, 1);
    function(data);
    FAKE_ADD(fake.host_functions, 1);
    FAKE_SET(fake_stream_of(stream)->is_held, true);
    return 0;
}

/* An event that outlived its context is freed memory to the real driver. */
static void touch(const fake_event *event)
{
    if (event->context_id != FAKE_GET(event->context->id))
        abort();
}

int cuEventCreate(fake_event **event, unsigned flags)
{
    if (fake.event_error || flags)
        return fake.event_error ? fake.event_error : FAKE_INVALID_VALUE;
    int index = FAKE_ADD(fake.events_created, 1);
    if (index >= MOST_EVENTS)
        abort();
    *event = &events[index];
    (*event)->context = fake_current;
    (*event)->context_id = FAKE_GET(fake_current->id);
    return 0;
}

int cuEventRecord(fake_event *event, fake_stream *stream)
{
    touch(event);
    if (fake_stream_of(stream)->capturing || (is_default(stream) && fake.capture))
        FAKE_ADD(fake.broken_captures, 1);
    stream = fake_stream_of(stream);
    if (stream->context->gpu != event->context->gpu)
        return FAKE_BAD_HANDLE;
    FAKE_ADD(fake.events_recorded, 1);
    FAKE_SET(event->stream, stream);
    FAKE_SET(event->ns, FAKE_GET(stream->queued_ns));
    return 0;
}

int cuEventQuery(fake_event *event)
{
    touch(event);
    if (fake.capture && capture_mode != RELAXED)
        FAKE_ADD(fake.broken_captures, 1);
    fake_stream *stream = FAKE_GET(event->stream);
    bool pending = stream && stream->lags && FAKE_GET(stream->finished_ns) < FAKE_GET(event->ns);
    return pending ? FAKE_NOT_READY : 0;
}

int cuEventElapsedTime(float *milliseconds, fake_event *start, fake_event *stop)
{
    touch(start);
    int error = FAKE_GET(stop->stream) ? cuEventQuery(stop) : FAKE_BAD_HANDLE;
    FAKE_ADD(fake.sanitizer_reports, error != 0);
    *milliseconds = (float)(long long)(FAKE_GET(stop->ns) - FAKE_GET(start->ns)) / 1e6F;
    return error;
}
