/* A toy search indexer, the subject of ci/demo. It makes up a text, splits it into words, counts them, ranks them
 * and checksums the result.
 *
 * Built with -DREGRESSION it has the kind of change that passes review: hash_word looks at only the first letters of
 * a word. The output is the same and hash_word itself is quicker, but words collide, and find_slot pays for it. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { VOCABULARY = 6000, LETTERS = 12, WORDS = 100000, SLOTS = 1 << 14, DOCUMENTS = 60 };

#ifdef REGRESSION
enum { HASHED_LETTERS = 2 };
#else
enum { HASHED_LETTERS = LETTERS };
#endif

struct word {
    const char *letters;
    size_t length;
    uint32_t count;
};

struct document {
    char text[WORDS * (LETTERS + 1)];
    size_t length;
    struct word words[WORDS];
    struct word slots[SLOTS];
    struct word ranking[VOCABULARY];
    size_t ranked;
};

static uint64_t step(uint64_t state)
{
    return state * 6364136223846793005U + 1442695040888963407U;
}

/* The same number always gives the same word. */
static size_t spell_word(uint64_t number, char *out)
{
    size_t length = LETTERS / 2 + number % (LETTERS / 2);
    for (size_t i = 0; i < length; i++) {
        number = step(number);
        out[i] = (char)((i == 0 ? 'A' : 'a') + (number >> 33) % 26);
    }
    return length;
}

static void write_text(struct document *document, uint64_t seed)
{
    document->length = 0;
    for (size_t i = 0; i < WORDS; i++) {
        seed = step(seed);
        document->length += spell_word((seed >> 33) % VOCABULARY, document->text + document->length);
        document->text[document->length++] = ' ';
    }
}

static void fold_case(struct document *document)
{
    for (char *c = document->text; c < document->text + document->length; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
}

static void split_words(struct document *document)
{
    size_t count = 0, start = 0;
    for (size_t i = 0; i < document->length; i++) {
        if (document->text[i] == ' ') {
            document->words[count++] = (struct word){document->text + start, i - start, 0};
            start = i + 1;
        }
    }
}

static void read_document(struct document *document, uint64_t seed)
{
    write_text(document, seed);
    fold_case(document);
    split_words(document);
}

static uint32_t hash_word(const struct word *word)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < word->length && i < HASHED_LETTERS; i++)
        hash = (hash ^ (uint8_t)word->letters[i]) * 16777619U;
    return hash;
}

/* The slot that holds the word, or the empty one where it belongs. */
static struct word *find_slot(struct word *slots, const struct word *word, uint32_t hash)
{
    for (;; hash++) {
        struct word *slot = &slots[hash % SLOTS];
        size_t same = 0;
        while (same < slot->length && same < word->length && slot->letters[same] == word->letters[same])
            same++;
        if (slot->count == 0 || (same == slot->length && same == word->length))
            return slot;
    }
}

static void count_words(struct document *document)
{
    memset(document->slots, 0, sizeof document->slots);
    for (const struct word *word = document->words; word < document->words + WORDS; word++) {
        struct word *slot = find_slot(document->slots, word, hash_word(word));
        *slot = (struct word){word->letters, word->length, slot->count + 1};
    }
}

/* Shell's sort, the most frequent word first. */
static void sort_by_count(struct word *words, size_t count)
{
    for (size_t gap = count / 2; gap > 0; gap /= 2) {
        for (size_t i = gap; i < count; i++) {
            struct word word = words[i];
            size_t at = i;
            for (; at >= gap && words[at - gap].count < word.count; at -= gap)
                words[at] = words[at - gap];
            words[at] = word;
        }
    }
}

static void rank_words(struct document *document)
{
    document->ranked = 0;
    for (size_t i = 0; i < SLOTS; i++)
        if (document->slots[i].count > 0)
            document->ranking[document->ranked++] = document->slots[i];
    sort_by_count(document->ranking, document->ranked);
}

static void build_index(struct document *document)
{
    count_words(document);
    rank_words(document);
}

static uint32_t crc32(const char *bytes, size_t length)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < length; i++) {
        crc ^= (uint8_t)bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320U : 0);
    }
    return ~crc;
}

/* The order of words with equal counts does not change the sum. */
static uint32_t seal_index(const struct document *document)
{
    uint32_t sum = crc32(document->text, document->length / 4);
    for (const struct word *word = document->ranking; word < document->ranking + document->ranked; word++)
        sum += word->count * crc32(word->letters, word->length);
    return sum;
}

int main(void)
{
    static struct document document;
    uint32_t sum = 0;
    for (uint64_t seed = 0; seed < DOCUMENTS; seed++) {
        read_document(&document, seed);
        build_index(&document);
        sum += seal_index(&document);
    }
    printf("%08x\n", (unsigned)sum);
    return 0;
}
