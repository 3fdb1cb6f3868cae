// Preloaded into a server, this moves the clock behind TIME by OFFSET seconds.
#include <sys/time.h>
#include <time.h>

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
  struct timespec real;
  clock_gettime(CLOCK_REALTIME, &real);
  now->tv_sec = real.tv_sec + OFFSET;
  now->tv_usec = real.tv_nsec / 1000;
  return 0;
}
