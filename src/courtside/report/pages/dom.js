// What all pages share. Text only ever becomes text nodes, never markup.
"use strict";

const $ = (selector) => document.querySelector(selector);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const button = (label, onclick, properties) => element("button", { type: "button", onclick, ...properties }, label);

function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(rest)}`;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// The address holds a page's state, so that links, Back and reloading agree with it.
const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function setAddress(changes) {
  const entries = Object.entries({ ...address(), ...changes }).filter(([, value]) => value || value === 0);
  history.replaceState(history.state, "", `#${new URLSearchParams(entries)}`);
}
