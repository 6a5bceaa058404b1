/* A stand-in for the toolkit's header, so that the tests need no toolkit. */
#ifndef FAKE_VECTOR_TYPES_H
#define FAKE_VECTOR_TYPES_H

typedef struct dim3 {
    unsigned x, y, z;
} dim3;

#endif
