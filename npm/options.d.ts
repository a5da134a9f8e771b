// The build replaces this with a key for each row of the option table.
export interface BakeOptions {
    model: string | readonly string[];
    [key: string]: unknown;
}
