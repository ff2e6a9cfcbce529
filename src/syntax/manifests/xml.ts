export interface XmlElement {
  name: string;
  text: string;
  parent?: XmlElement;
  children: XmlElement[];
}

const CDATA = '<![CDATA[';
const CLOSERS: [opener: string, closer: string][] = [
  ['<!--', '-->'],
  [CDATA, ']]>'],
];

/** Every element in document order, without attributes. Throws when the tags do not pair up. */
export function readXml(text: string): XmlElement[] {
  const elements: XmlElement[] = [];
  let open: XmlElement | undefined;
  let at = 0;
  for (let start = text.indexOf('<'); start >= 0; start = text.indexOf('<', at)) {
    if (open) open.text += text.slice(at, start);
    const closer = CLOSERS.find(([opener]) => text.startsWith(opener, start))?.[1] ?? '>';
    const end = text.indexOf(closer, start);
    if (end < 0) throw new SyntaxError('a tag is not closed');
    const tag = text.slice(start, end);
    const name = /^<\/?([\w:.-]+)/.exec(tag)?.[1];
    at = end + closer.length;
    if (open && tag.startsWith(CDATA)) open.text += tag.slice(CDATA.length);
    if (!name) continue;
    if (tag.startsWith('</')) {
      if (open?.name !== name) throw new SyntaxError(`</${name}> closes nothing`);
      open = open.parent;
      continue;
    }
    const element: XmlElement = { name, text: '', parent: open, children: [] };
    elements.push(element);
    open?.children.push(element);
    if (!tag.endsWith('/')) open = element;
  }
  if (open || elements.length === 0) throw new SyntaxError('the document is not complete');
  return elements;
}

export function childOf(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return element?.children.find((child) => child.name === name);
}
