// The JSON of Go's package element, where the fields are explained.

export interface Locator {
  by: "testid" | "role" | "label" | "placeholder" | "text" | "alt" | "title" | "css" | "xpath";
  value: string;
  name?: string;
  attribute?: string;
  exact?: boolean;
  pattern?: boolean;
  has_text?: string;
  visible?: boolean;
  nth?: number;
  within?: Locator;
}

export interface Target {
  locators: Locator[];
  fingerprint?: Fingerprint;
}

export interface Fingerprint {
  tag: string;
  type?: string;
  role?: string;
  name?: string;
  id?: string;
  field_name?: string;
  test_id?: string;
  classes?: string[];
  href?: string;
  alt?: string;
  title?: string;
  placeholder?: string;
  text?: string;
  near?: string;
  context?: string;
  xpath?: string;
  id_xpath?: string;
  box?: { x: number; y: number; width: number; height: number };
}
