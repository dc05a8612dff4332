/* Calls HDF5 quietly, closes what was opened, and keeps the first failure. */
#include "src/io/hdf5/scope.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pl_status pl_hdf5_call(pl_status (*action)(void *context), void *context)
{
    /* Most builds of HDF5 are not thread-safe. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pl_status status;
    pthread_mutex_lock(&lock);
    /* The macros put the host's handler back. */
    H5E_BEGIN_TRY
    {
        status = action(context);
        H5Eclear2(H5E_DEFAULT);
    }
    H5E_END_TRY;
    pthread_mutex_unlock(&lock);
    return status;
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *reason)
{
    if (depth == 0 && error->desc)
        snprintf(((pl_name *)reason)->text, sizeof(pl_name), "%s", error->desc);
    return 0;
}

void pl_scope_check(pl_scope *scope, int64_t result)
{
    if (result >= 0 || scope->status != PL_OK)
        return;
    pl_name reason = {"no reason given"};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
    scope->status =
        PL_FAIL(scope->writes ? PL_ERROR_IO : PL_ERROR_FORMAT, "%s: HDF5 cannot %s it: %s",
                scope->path, scope->writes ? "write" : "read", reason.text);
}

hid_t pl_scope_keep(pl_scope *scope, hid_t id)
{
    pl_scope_check(scope, id);
    if (id < 0)
        return id;
    if (PL_GROW(scope->ids, scope->count + 1, scope->count) == PL_OK)
        return scope->ids.at[scope->count++] = id;
    scope->status = PL_ERROR_MEMORY;
    H5Idec_ref(id);
    return H5I_INVALID_HID;
}

pl_status pl_scope_release(pl_scope *scope, int count)
{
    while (scope->count > count)
        pl_scope_check(scope, H5Idec_ref(scope->ids.at[--scope->count]));
    return scope->status;
}

pl_status pl_scope_close(pl_scope *scope)
{
    const pl_status status = pl_scope_release(scope, 0);
    pl_buffer_free(&scope->ids.raw);
    scope->status = PL_OK;
    return status;
}

pl_status pl_scope_refuse(pl_scope *scope, const char *format, ...)
{
    if (scope->status != PL_OK)
        return scope->status;
    pl_name cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    return scope->status = PL_FAIL(PL_ERROR_FORMAT, "%s: %s", scope->path, cause.text);
}

hid_t pl_hdf5_type(pl_type type)
{
    return (hid_t[]){H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT, H5T_NATIVE_INT32, H5T_NATIVE_INT64}[type];
}

bool pl_hdf5_has(hid_t place, const char *path)
{
    return H5Lexists(place, path, H5P_DEFAULT) > 0;
}

/* ---- Names ---- */

pl_name pl_scope_escape(pl_scope *scope, const char *name)
{
    enum { LONGEST = 255 };
    pl_name escaped = {""};
    if (strlen(name) > LONGEST && scope->status == PL_OK)
        scope->status = PL_FAIL(PL_ERROR_LIMIT, "%s: the name \"%.40s...\" is over %d bytes long",
                                scope->path, name, LONGEST);
    char *end = escaped.text;
    for (int k = 0; k < LONGEST && name[k]; k++) {
        const bool special = name[k] == '%' || name[k] == '/' || (k == 0 && name[k] == '.');
        end += snprintf(end, sizeof "%2F", special ? "%%%02X" : "%c", name[k]);
    }
    return escaped;
}

pl_name pl_hdf5_unescape(pl_name name)
{
    char *to = name.text;
    for (const char *from = name.text; *from; from++) {
        const bool special = from[0] == '%' && from[1] == '2' && from[2] && strchr("5EF", from[2]);
        *to++ = special ? (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from;
        from += special ? 2 : 0;
    }
    *to = '\0';
    return name;
}

int64_t pl_scope_count_links(pl_scope *scope, hid_t group)
{
    H5G_info_t facts = {0};
    pl_scope_check(scope, H5Gget_info(group, &facts));
    return (int64_t)facts.nlinks;
}

pl_name pl_scope_link(pl_scope *scope, hid_t group, int64_t index)
{
    pl_name name = {""};
    pl_scope_check(scope, H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, (hsize_t)index,
                                             name.text, sizeof name.text, H5P_DEFAULT));
    return name;
}

/* ---- Datasets ---- */

pl_extent pl_scope_extent(pl_scope *scope, hid_t dataset)
{
    const int mark = scope->count;
    pl_extent shape = {0};
    const int rank =
        H5Sget_simple_extent_dims(pl_scope_keep(scope, H5Dget_space(dataset)), shape.sizes, NULL);
    pl_scope_check(scope, rank);
    shape.rank = rank < 0 ? 0 : rank;
    const hid_t type = pl_scope_keep(scope, H5Dget_type(dataset));
    const H5T_class_t kind = H5Tget_class(type);
    const size_t bytes = H5Tget_size(type);
    shape.is_numeric = kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM;
    if (kind == H5T_FLOAT)
        shape.type = bytes <= 4 ? PL_F32 : PL_F64;
    else
        shape.type = bytes < 4 || (bytes == 4 && H5Tget_sign(type) == H5T_SGN_2) ? PL_I32 : PL_I64;
    pl_scope_release(scope, mark);
    return shape;
}

int64_t pl_extent_values(const pl_extent *shape, int axis)
{
    int64_t values = 1;
    for (; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(values, shape->sizes[axis], &values))
            return INT64_MAX;
    return values;
}

static pl_name path_of(hid_t object)
{
    pl_name name = {""};
    H5Iget_name(object, name.text, sizeof name.text);
    return name;
}

/* The two spaces have one shape, which spares HDF5 a walk over every value. */
static pl_status select_part(pl_scope *scope, pl_part part, int64_t count, hid_t *in_memory,
                             hid_t *in_file)
{
    pl_extent shape = pl_scope_extent(scope, part.dataset);
    hsize_t start[H5S_MAX_RANK] = {0};
    const int row_axis = part.frame != NO_FRAME;
    if (row_axis) {
        if ((hsize_t)part.frame >= shape.sizes[0])
            return pl_scope_refuse(scope, "%s has no frame %" PRId64, path_of(part.dataset).text,
                                   part.frame);
        start[0] = (hsize_t)part.frame;
        shape.sizes[0] = 1;
    }
    if (part.count != ALL_ROWS) {
        start[row_axis] = (hsize_t)part.first;
        shape.sizes[row_axis] = (hsize_t)part.count;
    }
    if (pl_extent_values(&shape, 0) != count)
        return pl_scope_refuse(scope, "%s has %" PRId64 " values where %" PRId64 " belong",
                               path_of(part.dataset).text, pl_extent_values(&shape, 0), count);
    *in_file = pl_scope_keep(scope, H5Dget_space(part.dataset));
    *in_memory = pl_scope_keep(scope, H5Screate_simple(shape.rank, shape.sizes, NULL));
    if (shape.rank)
        pl_scope_check(
            scope, H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start, NULL, shape.sizes, NULL));
    return scope->status;
}

static H5T_conv_ret_t refuse_loss(H5T_conv_except_t loss, hid_t from_type, hid_t to_type,
                                  void *from, void *to, void *lost)
{
    (void)from_type, (void)from, (void)to, (void)loss;
    if (H5Tget_class(to_type) != H5T_INTEGER)
        return H5T_CONV_UNHANDLED;
    *(bool *)lost = true;
    return H5T_CONV_ABORT;
}

void pl_scope_read(pl_scope *scope, pl_part part, pl_type type, void *values, int64_t count)
{
    const int mark = scope->count;
    hid_t in_memory = H5I_INVALID_HID, in_file = H5I_INVALID_HID;
    if (select_part(scope, part, count, &in_memory, &in_file) == PL_OK && count) {
        bool lost = false;
        const hid_t transfer = pl_scope_keep(scope, H5Pcreate(H5P_DATASET_XFER));
        pl_scope_check(scope, H5Pset_type_conv_cb(transfer, refuse_loss, &lost));
        const herr_t result =
            H5Dread(part.dataset, pl_hdf5_type(type), in_memory, in_file, transfer, values);
        if (lost)
            pl_scope_refuse(scope, "%s has a value that is not a whole number of %d bits",
                            path_of(part.dataset).text, type == PL_I32 ? 32 : 64);
        pl_scope_check(scope, result);
    }
    pl_scope_release(scope, mark);
}

void pl_scope_write(pl_scope *scope, pl_part part, pl_type type, const void *values, int64_t count)
{
    const int mark = scope->count;
    hid_t in_memory = H5I_INVALID_HID, in_file = H5I_INVALID_HID;
    if (select_part(scope, part, count, &in_memory, &in_file) == PL_OK && count)
        pl_scope_check(scope, H5Dwrite(part.dataset, pl_hdf5_type(type), in_memory, in_file,
                                       H5P_DEFAULT, values));
    pl_scope_release(scope, mark);
}

/* HDF5 makes up the values of a dataset that was never written. */
pl_status pl_scope_check_room(pl_scope *scope, hid_t dataset, const char *name, int64_t values)
{
    enum { BEST_COMPRESSION = 1032 }; /* deflate's */
    const int mark = scope->count;
    const hid_t creation = pl_scope_keep(scope, H5Dget_create_plist(dataset));
    const size_t bytes = H5Tget_size(pl_scope_keep(scope, H5Dget_type(dataset)));
    const double ratio = H5Pget_nfilters(creation) > 0 ? BEST_COMPRESSION : 1;
    const hsize_t stored = H5Dget_storage_size(dataset);
    if ((double)values * (double)bytes > ratio * (double)stored)
        pl_scope_refuse(scope, "%s counts %" PRId64 " values, but its %llu bytes cannot hold them",
                        name, values, (unsigned long long)stored);
    return pl_scope_release(scope, mark);
}

/* ---- Attributes ---- */

void pl_scope_put(pl_scope *scope, hid_t object, const char *name, hid_t type, const void *values,
                  hsize_t count)
{
    const int mark = scope->count;
    const hid_t space = pl_scope_keep(scope, H5Screate_simple(count > 1, &count, NULL));
    const hid_t attribute =
        pl_scope_keep(scope, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    pl_scope_check(scope, H5Awrite(attribute, type, values));
    pl_scope_release(scope, mark);
}

static hid_t open_attribute(pl_scope *scope, hid_t object, const char *name, hssize_t count)
{
    if (H5Aexists(object, name) <= 0)
        pl_scope_refuse(scope, "%s lacks the attribute `%s`", path_of(object).text, name);
    const hid_t attribute = pl_scope_keep(scope, H5Aopen(object, name, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(pl_scope_keep(scope, H5Aget_space(attribute))) == count)
        return attribute;
    pl_scope_refuse(scope, "the attribute `%s` of %s must have %d values", name,
                    path_of(object).text, (int)count);
    return H5I_INVALID_HID;
}

void pl_scope_get(pl_scope *scope, hid_t object, const char *name, hid_t type, void *values,
                  hssize_t count)
{
    const int mark = scope->count;
    pl_scope_check(scope, H5Aread(open_attribute(scope, object, name, count), type, values));
    pl_scope_release(scope, mark);
}

hid_t pl_scope_text_type(pl_scope *scope, size_t bytes)
{
    const hid_t type = pl_scope_keep(scope, H5Tcopy(H5T_C_S1));
    pl_scope_check(scope, H5Tset_size(type, bytes));
    return type;
}

void pl_scope_put_text(pl_scope *scope, hid_t object, const char *name, const char *text)
{
    pl_scope_put(scope, object, name, pl_scope_text_type(scope, strlen(text) + 1), text, 1);
}

pl_words pl_scope_get_words(pl_scope *scope, hid_t object, const char *name, int count)
{
    const int mark = scope->count;
    pl_words words = {0};
    char *pointers[3] = {0};
    const hid_t attribute = open_attribute(scope, object, name, count);
    const hid_t stored = pl_scope_keep(scope, H5Aget_type(attribute));
    const bool variable = H5Tis_variable_str(stored) > 0;
    const hid_t type = pl_scope_text_type(scope, variable ? H5T_VARIABLE : sizeof *words.text);
    pl_scope_check(scope, H5Tset_cset(type, H5Tget_cset(stored)));
    pl_scope_check(scope, H5Aread(attribute, type, variable ? (void *)pointers : words.text));
    for (int k = 0; variable && k < count; k++) {
        snprintf(words.text[k], sizeof *words.text, "%s", pointers[k] ? pointers[k] : "");
        H5free_memory(pointers[k]);
    }
    pl_scope_release(scope, mark);
    return words;
}
