/* The baseline: one step of a dwelt model of on-off sensors, as a textbook would write it.
 * Every feature is worked out, every table row added and every edge visited, in every step.
 * It is position independent and calls nothing, so that MicroPython can load it and jump to it.
 * textbook.py lays out the block of memory; each `*_at` is an offset in bytes from its start. */
#include <stdint.h>

#define AT(type, offset) ((type *)((char *)model + (offset)))
#define TIME_OF_DAY 254
#define MISSING (-0x20000000)
#define HOUR 3600000

typedef struct { int value, age_ms, changes; } Sensor;
typedef struct { uint16_t first, second, stride, start; } Term;
typedef struct { uint16_t source, cost; } Edge;

typedef struct {
    int states, jump, delay, ahead, lag, steps, tap, slot, best, settled;
    int lanes_at, costs_at, next_at, line_at, ring_at, matrix_at, firsts_at, edges_at;
} Pass;

typedef struct {
    int step_ms, sensors, bounds, recent, terms, lanes, passes, time_of_day, last, previous;
    int sensors_at, bounds_at, features_at, terms_at, index_at, rows_at, bias_at, sums_at, passes_at;
} Model;

static inline void touch(Sensor *sensor, int value, int offset) {
    sensor->value = value;
    sensor->age_ms = -offset;
    if (sensor->changes < 2) sensor->changes++;
}

static inline void find_features(Model *model, const int *readings, int count) {
    Sensor *sensors = AT(Sensor, model->sensors_at); /* the first is the home as a whole */
    const int *bounds = AT(int, model->bounds_at);
    uint8_t *features = AT(uint8_t, model->features_at);
    for (int i = 0; i < count; i++, readings += 2) {
        int number = readings[0] >> 22, offset = readings[0] & 0x3FFFFF;
        int value = readings[1] == MISSING ? 0 : readings[1] + 1;
        if (number == TIME_OF_DAY) {
            model->time_of_day = readings[1];
            continue;
        }
        Sensor *sensor = &sensors[++number];
        if (value && sensor->value && value != sensor->value) {
            touch(sensor, value, offset);
            touch(sensors, value, offset);
            if (number != model->last) model->previous = model->last, model->last = number;
        }
        sensor->value = value;
    }
    int hour = 0;
    while ((hour + 1) * HOUR <= model->time_of_day) hour++; /* the chip has no divide */
    model->time_of_day += model->step_ms;
    if (model->time_of_day >= 24 * HOUR) model->time_of_day -= 24 * HOUR;
    features[0] = model->last, features[1] = model->previous;
    features[4] = hour + 1, features[5] = (hour >> 2) + 1;
    features += 8;
    for (int i = 0, n = model->sensors, oldest = model->bounds; i <= n; i++, features += 4) {
        Sensor *sensor = &sensors[i];
        if (sensor->age_ms < 24 * HOUR) sensor->age_ms += model->step_ms;
        int age = oldest;
        while (age && sensor->age_ms < bounds[age - 1]) age--;
        features[0] = sensor->value, features[1] = age;
        features[2] = sensor->changes, features[3] = age < model->recent;
        sensor->changes = 0;
    }
}

static inline void add_emissions(Model *model) {
    const uint8_t *features = AT(uint8_t, model->features_at), *rows = AT(uint8_t, model->rows_at);
    const uint16_t *index = AT(uint16_t, model->index_at), *bias = AT(uint16_t, model->bias_at);
    const Term *term = AT(Term, model->terms_at);
    int *restrict sums = AT(int, model->sums_at);
    int lanes = model->lanes;
    for (int j = 0; j < lanes; j++) sums[j] = bias[j];
    for (int i = model->terms; i; i--, term++) {
        const uint8_t *row = rows + lanes * index[term->start + features[term->first] * term->stride + features[term->second]];
        for (int j = 0; j < lanes; j++) sums[j] += row[j];
    }
}

static inline void viterbi(Model *model, Pass *pass) {
    const int *sums = AT(int, model->sums_at);
    const uint16_t *lane = AT(uint16_t, pass->lanes_at), *moves = AT(uint16_t, pass->matrix_at);
    const uint16_t *firsts = AT(uint16_t, pass->firsts_at);
    const Edge *edges = AT(Edge, pass->edges_at);
    int n = pass->states, *restrict costs = AT(int, pass->costs_at), *restrict next = AT(int, pass->next_at);
    int *line = AT(int, pass->line_at) + n * pass->tap;
    if (++pass->tap >= pass->delay) pass->tap = 0;
    if (++pass->slot > pass->lag) pass->slot = 0;
    uint16_t *ring = AT(uint16_t, pass->ring_at), *back = ring + n * pass->slot;
    int late = pass->steps++ - pass->delay, least = INT32_MAX, best = 0;
    for (int j = 0; j < n; j++, moves += n) {
        int cost = pass->jump, from = pass->best;
        if (late <= 0) {
            cost = costs[j], from = j;
        } else if (pass->matrix_at) {
            for (int i = 0; i < n; i++)
                if (costs[i] + moves[i] < cost) cost = costs[i] + moves[i], from = i;
        } else {
            for (const Edge *edge = edges + firsts[j], *end = edges + firsts[j + 1]; edge < end; edge++)
                if (costs[edge->source] + edge->cost < cost) cost = costs[edge->source] + edge->cost, from = edge->source;
        }
        if (pass->delay) {
            cost += line[j] + sums[lane[j] + pass->ahead];
            line[j] = sums[lane[j]];
        } else {
            cost += sums[lane[j]];
        }
        next[j] = cost, back[j] = from;
        if (cost < least) least = cost, best = j;
    }
    if (late < 0) return;
    for (int j = 0; j < n; j++) costs[j] = next[j] - least;
    pass->best = best;
    for (int ago = 0, slot = pass->slot; ago < pass->lag; ago++, slot = slot ? slot - 1 : pass->lag)
        best = ring[n * slot + best];
    pass->settled = best;
}

/* Returns the sum of the passes' best states, for checking. */
int step(Model *model, const int *readings, int count) {
    find_features(model, readings, count);
    add_emissions(model);
    int check = 0;
    for (int i = 0; i < model->passes; i++) {
        Pass *pass = AT(Pass, model->passes_at) + i;
        viterbi(model, pass);
        check += pass->best;
    }
    return check;
}
